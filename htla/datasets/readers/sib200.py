"""SIB-200: `<code>/{train,dev,test}.tsv`."""

from htla.datasets.corpus import CorpusFamily
from htla.datasets.readers.aligned import AlignedCorpus
from htla.datasets.storage import FileUpstream, published_checksums

_COMMIT = "593cea88519930f776c1a4a1980b6a35b39dca57"
# Any other language is shown by its FLORES-200 code.
_NAMES = {
    "arb_Arab": "Arabic",
    "deu_Latn": "German",
    "eng_Latn": "English",
    "fra_Latn": "French",
    "hin_Deva": "Hindi",
    "ita_Latn": "Italian",
    "jpn_Jpan": "Japanese",
    "spa_Latn": "Spanish",
    "swh_Latn": "Swahili",
    "tha_Thai": "Thai",
    "vie_Latn": "Vietnamese",
    "yor_Latn": "Yoruba",
    "zho_Hans": "Chinese",
}
CORPUS = AlignedCorpus(
    folder="sib200",
    upstream=FileUpstream(
        f"https://raw.githubusercontent.com/dadelani/sib-200/{_COMMIT}/data/annotated",
        published_checksums("sib200"),
    ),
    columns=("index_id", "text", "category"),
    delimiter="\t",
    language_name=lambda code: _NAMES.get(code, code),
)

FAMILY = CorpusFamily(
    name="sib200",
    title="SIB-200",
    about="1,004 sentences in 205 languages and dialects, on seven topics.",
    credit="SIB-200, with its labels, by Adelani et al. (2024); sentences from FLORES-200.",
    terms="CC BY-SA 4.0.",
    listed=CORPUS.pairs_from("eng_Latn", first="swh_Latn"),
    pair=CORPUS.pair,
)
