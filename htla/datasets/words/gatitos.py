"""GATITOS: dictionaries from English, and the pairs of our corpora that they go with."""

from difflib import SequenceMatcher
from importlib import resources

from htla.datasets.download import DownloadProgress
from htla.datasets.storage import CorpusFiles, FileUpstream, published_checksums
from htla.datasets.words.glossary import GLOSSARY, parse_glossary
from htla.errors import InputError
from htla.tables import read
from htla.tables.files import ReadOptions
from htla.wording import listed

NAME, TITLE = "gatitos", "GATITOS"
ABOUT = "4,000 English words and phrases, translated by people into 172 languages."
ATTRIBUTION = "GATITOS, the work of Jones et al. (2023). Terms: CC BY 4.0."
FORMAT = ReadOptions(encoding="utf-8", delimiter="\t")

_URL = "https://raw.githubusercontent.com/google-research/url-nlp/{}/gatitos"
# Upstream's `cpf` is left out, since it is a copy of `jam`.
UPSTREAM = FileUpstream(
    _URL.format("ec1cfc8ca7c1e26a59f122f4a2a5bb94910bfa15"), published_checksums("gatitos")
)
# By that commit, Tswana had overwritten Tsonga. We have no checksum of the earlier file.
TSONGA = FileUpstream(
    _URL.format("9b4d1a4cfbced33d81489e365b2e67b402f2f3bf"), {}, UPSTREAM.checksums["en_tn.tsv"]
)
_NAMES = (resources.files(__package__) / "gatitos_languages.tsv").read_text(encoding="utf-8")
LANGUAGES = dict(line.split("\t") for line in _NAMES.splitlines())  # By code; model-written.

# The tables are model-written, from the codes and the scripts that GATITOS lists. Its Tamazight
# (`ber`) is Kabyle in either script, and so does not go with `tzm_Tfng`.
_NUSAX = {
    "acehnese": "ace", "balinese": "ban", "banjarese": "bjn", "buginese": "bug", "madurese": "mad",
    "minangkabau": "min", "toba_batak": "bbc",
}  # fmt: skip
_SIB200_ALIKE = (
    "ace_Latn aeb_Arab apc_Arab arz_Arab awa_Deva ban_Latn bem_Latn bho_Deva bjn_Latn bug_Latn "
    "ckb_Arab dyu_Latn fon_Latn fur_Latn hne_Deva ilo_Latn kac_Latn lij_Latn lmo_Latn ltg_Latn "
    "luo_Latn lus_Latn mag_Deva mai_Deva min_Latn mos_Latn nso_Latn nus_Latn pag_Latn pap_Latn "
    "scn_Latn shn_Mymr szl_Latn tpi_Latn tum_Latn vec_Latn war_Latn yue_Hant"
)
_SIB200 = {name: name[:3] for name in _SIB200_ALIKE.split()} | {
    "aka_Latn": "ak", "ary_Arab": "ar-MA", "asm_Beng": "as", "ayr_Latn": "ay", "bak_Cyrl": "ba",
    "bam_Latn": "bm", "bjn_Arab": "bjn-Arab", "bod_Tibt": "bo", "crh_Latn": "crh-Latn",
    "dik_Latn": "din", "dzo_Tibt": "dz", "ewe_Latn": "ee", "fao_Latn": "fo", "fij_Latn": "fj",
    "fra_Latn": "fr", "fuv_Latn": "ff", "gaz_Latn": "om", "grn_Latn": "gn", "hin_Deva": "hi",
    "kab_Latn": "ber-Latn", "kas_Arab": "ks", "kas_Deva": "ks-Deva", "kik_Latn": "ki",
    "knc_Latn": "kr", "kon_Latn": "kg", "lim_Latn": "li", "lin_Latn": "ln", "lug_Latn": "lg",
    "nqo_Nkoo": "bm-Nkoo", "oci_Latn": "oc", "prs_Arab": "fa-AF", "quy_Latn": "qu",
    "run_Latn": "rn", "sag_Latn": "sg", "san_Deva": "sa", "spa_Latn": "es", "ssw_Latn": "ss",
    "tir_Ethi": "ti", "tsn_Latn": "tn", "tso_Latn": "ts", "twi_Latn": "ak", "wol_Latn": "wo",
}  # fmt: skip
PAIRS = {
    **{f"nusax:english-{name}": code for name, code in _NUSAX.items()},
    **{f"sib200:eng_Latn-{name}": code for name, code in _SIB200.items()},
    **{f"cls:{domain}-fr": "fr" for domain in ("books", "dvd", "music")},
}


def files(code: str) -> CorpusFiles:
    if code not in LANGUAGES:
        titles = {f"{each} ({name})": (each, name.lower()) for each, name in LANGUAGES.items()}

        def likeness(title: str) -> float:
            return max(SequenceMatcher(None, code.lower(), each).ratio() for each in titles[title])

        nearest = listed(sorted(titles, key=likeness, reverse=True)[:3])
        raise InputError(f"GATITOS has no language {code!r}. Its nearest codes are {nearest}.")
    return CorpusFiles("gatitos", (f"en_{code}.tsv",), TSONGA if code == "ts" else UPSTREAM)


def entries(code: str, progress: DownloadProgress = lambda *_: None) -> dict[str, str]:
    """By English word, its translations into this language. They are downloaded if need be."""
    (dictionary := files(code)).fetch(progress)
    return parse_glossary(read(dictionary.local_paths()[0], GLOSSARY, FORMAT))[0]


def on_disk_for(spec: str) -> bool:
    return spec in PAIRS and files(PAIRS[spec]).on_disk()
