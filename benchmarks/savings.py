"""The translations and words that the strategies save. It records them for the pages."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

import htla
from benchmarks.support import tasks
from benchmarks.support.report import difference, geometric, percent, record, table
from benchmarks.support.scale import Scale, Targets, run
from benchmarks.support.trial import Trial, skewed
from htla import datasets
from htla.analysis.curves import Curves
from htla.analysis.intervals import Interval

K, ROUND, LAST_ROUND = 20, 3, 5
MODELS, UNITS = ("refined", "dmmc"), {"translation": "pairs", "word": "words"}
WHOLE_POOL = 100  # Rounds. A run stops when nothing is left to buy.


def savings_of(records: pd.DataFrame, field: str = "pairs") -> dict[str, Interval]:
    """Each strategy's saving at `ROUND`, counted in this field."""
    savings = Curves(records.assign(pairs=records[field])).savings(ROUND)
    return {name: saving.multiple for name, saving in savings.items()}


class Measured(NamedTuple):
    row: list[str]  # Of the first table.
    quoted: list[dict[str, object]]  # For the pages.
    by_word: float  # `design`'s saving in words, when it pays by the word.
    converged: bool


def measure(scale: Scale, spec: str) -> Measured:
    options, records, savings = scale.options() | {"k": K}, {}, []
    for model in MODELS:
        random = htla.run(spec, strategy="random", rounds=WHOLE_POOL, model=model, **options)
        active = htla.run(spec, strategy="mmd,design", rounds=LAST_ROUND, model=model, **options)
        records[model] = pd.concat([random, active], ignore_index=True)
        for unit, field in UNITS.items():
            case = {"model": model, "unit": unit, "task": spec}
            savings += [
                case | {"strategy": name, "saving": saving.capped[0]}
                for name, saving in savings_of(records[model], field).items()
            ]
    refined = records["refined"]
    by_word = htla.run(spec, strategy="design", rounds=ROUND, pay="word", **options)
    by_word = pd.concat([refined[refined["strategy"] == "random"], by_word], ignore_index=True)

    means = refined.groupby(["strategy", "round"])["accuracy"].mean()
    points = ("random", ROUND), ("design", ROUND), ("design", LAST_ROUND)
    saved = savings_of(refined)["design"].cell()
    row = [tasks.name(spec), *(percent(means[point]) for point in points), saved]
    converged = all(each["converged"].all() for each in records.values())
    return Measured(row, savings, savings_of(by_word, "words")["design"].capped[0], converged)


def savings(scale: Scale) -> Targets:
    results = [measure(scale, spec) for spec in scale.tasks(tasks.REPORT, tasks.DEVELOPMENT)]
    rows, by_task, by_word, converged = zip(*results, strict=True)
    header = ["Task", "random", "design", f"design, {K * LAST_ROUND} pairs", "Saving"]
    table(f"The refined model at {K * ROUND} pairs", header, rows)

    quoted = pd.concat(map(pd.DataFrame, by_task))
    means = quoted.groupby(["strategy", "model", "unit"])["saving"].agg(geometric).unstack()
    rows = [
        *means.reset_index().to_numpy(),
        ["design, by the word", "refined", "", geometric(by_word)],
    ]
    table("Geometric means over tasks", ["Strategy", "Model", "Pairs saved", "Words saved"], rows)
    record(scale, quoted.assign(term_price=1, goal=f"at {K * ROUND} translations"))
    return {"every fit converged": all(converged)}


def refined_leads(scale: Scale, spec: str, seed: int) -> dict[str, object]:
    """The refined model's lead over `dmmc` on `design`'s pairs, and with a skewed target."""
    rows, rng = datasets.load(spec).content.split(seed), np.random.default_rng(seed)
    usual = Trial.of_rows(rows, seed).buy("design", K, ROUND)
    common = rng.choice(sorted({row.label for row in rows} - {""}))
    uneven = Trial.of_rows(skewed(rows, common, rng), seed)
    uneven = replace(uneven, learner=uneven.learner.receive(usual.learner.translations))
    leads = {
        name: each.accuracy() - each.using(model="dmmc").accuracy()
        for name, each in {"usual": usual, "skewed": uneven}.items()
    }
    return leads | {"family": tasks.family(spec), "seed": seed}


def models(scale: Scale) -> None:
    cases = [
        (spec, seed)
        for spec in scale.tasks(tasks.REPORT, tasks.DEVELOPMENT)
        for seed in scale.seeds(1 if spec == tasks.BOOKS else 10)  # CLS has one split.
    ]
    leads = pd.DataFrame(scale.map(refined_leads, cases)).groupby(["family", "seed"]).mean()
    rows = (
        [family, difference(group["usual"]), difference(group["skewed"])]
        for family, group in leads.groupby("family")
    )
    table("The refined model's lead over `dmmc`", ["Corpus", "Usual", "Skewed"], rows)


if __name__ == "__main__":
    run(__doc__, savings, models)
