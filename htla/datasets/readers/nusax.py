"""NusaX-Senti: `<language>/{train,valid,test}.csv`."""

from htla.datasets.corpus import CorpusFamily
from htla.datasets.readers.aligned import AlignedCorpus
from htla.datasets.storage import FileUpstream, published_checksums

_COMMIT = "75b0be5d982348332509f296e10d9bf9cb66d60f"
CORPUS = AlignedCorpus(
    folder="nusax",
    upstream=FileUpstream(
        f"https://raw.githubusercontent.com/IndoNLP/nusax/{_COMMIT}/datasets/sentiment",
        published_checksums("nusax"),
    ),
    columns=("id", "text", "label"),
    delimiter=",",
    language_name=lambda code: code.replace("_", " ").title(),
)

FAMILY = CorpusFamily(
    name="nusax",
    title="NusaX",
    about="1,000 short opinions in English and 11 languages of Indonesia, in three sentiments.",
    credit="NusaX-Senti, with its translations and labels, by Winata et al. (2023).",
    terms="CC BY-SA 4.0.",
    listed=CORPUS.pairs_from("english", first="javanese"),
    pair=CORPUS.pair,
)
