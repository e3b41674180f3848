"""The tasks that settings are chosen on, and the others, which figures are reported on."""

import os
from pathlib import Path

DEVELOPMENT = [
    *(f"nusax:english-{name}" for name in ("acehnese", "buginese", "minangkabau")),
    *(f"sib200:eng_Latn-{code}" for code in ("arb_Arab", "fra_Latn", "ita_Latn", "spa_Latn")),
    *(f"sib200:eng_Latn-{code}" for code in ("tha_Thai", "yor_Latn")),
    "reuters:GR",
    "reuters:IT",
]
REPORT = [
    *(f"nusax:english-{name}" for name in ("balinese", "indonesian", "javanese", "sundanese")),
    *(f"sib200:eng_Latn-{code}" for code in ("deu_Latn", "hin_Deva", "jpn_Jpan", "swh_Latn")),
    *(f"sib200:eng_Latn-{code}" for code in ("vie_Latn", "zho_Hans")),
    "reuters:FR",
    "reuters:SP",
    "cls:books-de",
]
# The pairs that GATITOS has, for buying words.
WORDS_DEVELOPMENT = [
    *(f"nusax:english-{name}" for name in ("acehnese", "buginese")),
    *(f"sib200:eng_Latn-{code}" for code in ("spa_Latn", "lin_Latn")),
]
WORDS_REPORT = [
    *(f"nusax:english-{name}" for name in ("balinese", "minangkabau")),
    *(f"sib200:eng_Latn-{code}" for code in ("fra_Latn", "hin_Deva", "ilo_Latn")),
]
JAVANESE, BOOKS = "nusax:english-javanese", "cls:books-de"
ONE_OF_EACH = [JAVANESE, "sib200:eng_Latn-swh_Latn", "reuters:FR", BOOKS]


def tables(folder: str, *names: str) -> list[str]:
    """The paths of tables under `HTLA_DATA`."""
    return [str(Path(os.environ.get("HTLA_DATA", ""), folder, name)) for name in names]


def name(spec: str) -> str:
    """The spec, or a table's name without its folder."""
    return Path(spec).name


def family(spec: str) -> str:
    """The corpus: the start of a spec, or a table's folder."""
    return Path(spec).parent.name or spec.partition(":")[0]
