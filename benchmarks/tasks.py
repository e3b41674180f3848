"""The tasks that settings are chosen on, and the others, which figures are reported on."""

import argparse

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


def chosen(
    about: str | None, seeds: int = 10, tasks: tuple[list[str], list[str]] = (DEVELOPMENT, REPORT)
) -> tuple[list[str], range]:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("--develop", action="store_true", help="the other tasks, from seed 0")
    if parser.parse_args().develop:
        return tasks[0], range(seeds)
    return tasks[1], range(1_000, 1_000 + seeds)


def family(spec: str) -> str:
    return {"nusax": "NusaX", "sib200": "SIB-200", "reuters": "Reuters", "cls": "CLS"}[
        spec.partition(":")[0]
    ]
