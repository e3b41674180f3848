"""Whether the language of a sheet with no mark tells this project's from another's."""

import random
from collections import Counter

import pandas as pd

from benchmarks.support import tasks
from benchmarks.support.report import percent, table
from benchmarks.support.scale import Scale, Targets, run
from htla import datasets
from htla.datasets.words import gatitos, lexicons
from htla.features.text import word_counts
from htla.projects.ownership import is_target_language
from htla.projects.state import ProjectSettings, ProjectState

SHEETS = ("documents", 3), ("documents", 20), ("words", 20), ("words", 100)
OUTCOMES = {True: "Its language", None: "Undecided", False: "Refused"}


def answers(spec: str, seed: int) -> dict[str, list[tuple[str, str]]]:
    """What a translator into this language could send back: the pool, and common words."""
    corpus = datasets.load(spec)
    rows = corpus.content.split(seed)
    counts = Counter(word for row in rows for word in word_counts(row.source))
    has_words = spec in gatitos.PAIRS and gatitos.files(gatitos.PAIRS[spec]).on_disk()
    words = lexicons.load(corpus).entries(None, None, seed) if has_words else {}
    return {
        "documents": [(row.source, row.target) for row in rows if row.source and row.target],
        "words": [(word, words[word]) for word, _ in counts.most_common(600) if word in words],
    }


def measure(scale: Scale, specs: list[str], seed: int) -> list[dict]:
    sent, rng, records = {spec: answers(spec, seed) for spec in specs}, random.Random(seed), []
    for spec in specs:
        rows = datasets.load(spec).content.split(seed)
        given = tuple(row._replace(target="") if row.source else row for row in rows)
        state = ProjectState(ProjectSettings(""), given)
        for other in (each for each in specs if tasks.family(each) == tasks.family(spec)):
            for kind, size in (sheet for sheet in SHEETS if sent[other][sheet[0]]):
                pairs = rng.sample(sent[other][kind], size)
                outcome = is_target_language(state, pairs, are_words=kind == "words")
                whose = "Its own" if other == spec else f"Another of {tasks.family(spec)}"
                records.append({"whose": whose, "sheet": f"{size} {kind}", "outcome": outcome})
    return records


def languages(scale: Scale) -> Targets:
    specs = scale.tasks(
        tasks.REPORT + tasks.WORDS_REPORT, tasks.DEVELOPMENT + tasks.WORDS_DEVELOPMENT
    )
    specs = [each for each in dict.fromkeys(specs) if tasks.family(each) not in ("reuters", "cls")]
    results = scale.map(measure, ((specs, seed) for seed in scale.seeds()))
    records = pd.DataFrame(record for each in results for record in each)
    outcomes = pd.Series([OUTCOMES[each] for each in records["outcome"]])
    rows = (
        [*case, len(group), *(percent(group == each) for each in OUTCOMES.values())]
        for case, group in outcomes.groupby([records["whose"], records["sheet"]])
    )
    table("Sheets with no mark, in %", ["Whose", "Sheet", "Runs", *OUTCOMES.values()], rows)
    refused = outcomes[records["whose"] == "Its own"] == "Refused"
    return {"under 1% of a project's own sheets are refused": refused.mean() < 0.01}


if __name__ == "__main__":
    run(__doc__, languages)
