"""Against the release: the fits' time and memory, and their accuracy over the sliders."""

import argparse
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.large import cost_of, project_costs
from benchmarks.release import RELEASE, ROOT, released, run
from benchmarks.report import difference, table, verdicts
from benchmarks.tasks import BOOKS, DEVELOPMENT, JAVANESE
from htla import datasets
from htla.analysis.intervals import estimate
from htla.compute.splits import Splits

OPENING = {"data": JAVANESE, "model": "dmmc", "k": 5, "rounds": 12}
NGRAMS = "sib200:eng_Latn-deu_Latn"
# Each case's options, and the largest share of the release's time.
CASES: dict[str, tuple[dict[str, Any], float]] = {
    "Words": ({"seeds": 10}, 1 / 8),
    "N-grams": ({"seeds": 10, "data": NGRAMS}, 1 / 8),
    "The refined model": ({"seeds": 10, "model": "refined"}, 1 / 4),
    "μ = 0.001": ({"seeds": 2, "mu": 1e-3}, 1 / 3),
    "μ = 0.003": ({"seeds": 1, "mu": 3e-3}, 1 / 3),
}
# γ is a share of each task's automatic value.
SETTINGS: list[dict[str, Any]] = [
    {},
    *({"gamma": share} for share in (0.01, 0.1, 0.5, 0.87, 1.15, 1.5)),
    *({"lam": lam} for lam in (0, 0.03, 30)),
    *({"mu": mu} for mu in (1e-4, 1e-3, 3e-3)),
    {"rank": 10},
    {"model": "refined"},
]
MAX_LOSS = 0.005


def times(release: Path, repeats: int) -> dict[str, bool]:
    rows, targets = [], {}
    for name, (options, target) in CASES.items():
        seconds = {ROOT: 0.0, release: 0.0}
        for repeat in range(repeats):
            for folder in sorted(seconds, reverse=bool(repeat % 2)):  # They take turns to go first.
                seconds[folder] += run(folder, **OPENING | options)["total"][0] / repeats
        ratio = seconds[ROOT] / seconds[release]
        cells = [f"{each / options['seeds']:.2f} s" for each in seconds.values()]
        rows.append([name, *cells, f"1/{1 / ratio:.1f}", f"1/{1 / target:g}"])
        targets[f"time: {name}"] = ratio <= target
    table("Processor time for each seed", ["Fits", "Now", RELEASE, "Ratio", "At most"], rows)
    return targets


def gains(release: Path, tasks: Sequence[str], setting: dict[str, Any]) -> pd.DataFrame:
    """The gain in accuracy over the release, by task and strategy. Nothing here is timed."""

    def gain(task: str) -> pd.Series:
        options = {"data": task, "model": "dmmc", "k": 10, "rounds": 4, "seeds": 3} | setting
        if share := setting.get("gamma"):
            options["gamma"] = share * Splits(datasets.load(task))[0].featurized.auto_gamma
        now, then = (run(folder, **options) for folder in (ROOT, release))
        keys = ["strategy", "seed", "round"]
        changes = now.set_index(keys)["accuracy"] - then.set_index(keys)["accuracy"]
        return changes.astype(float).groupby("strategy").mean()

    with ThreadPoolExecutor(2) as pool:
        return pd.DataFrame(pool.map(gain, tasks))


def accuracy(release: Path, _: int) -> dict[str, bool]:
    # With μ, the release takes minutes for a seed on n-grams.
    on_words = [task for task in DEVELOPMENT if not task.startswith("sib200")]
    by_setting = {
        str(setting or "The defaults"): gains(
            release, on_words if "mu" in setting else DEVELOPMENT, setting
        )
        for setting in SETTINGS
    }
    means = {name: each.mean(axis=1) for name, each in by_setting.items()}
    rows = [
        [name, *(f"{100 * gain:+.1f}" for gain in each.mean()), difference(estimate(means[name]))]
        for name, each in by_setting.items()
    ]
    everything = pd.concat(by_setting.values())
    rows.append(["All", *(f"{100 * gain:+.1f}" for gain in everything.mean()), ""])
    table(f"Points over {RELEASE}, by task", ["Setting", *everything.columns, "Mean"], rows)
    return {f"accuracy: {name}": gain >= -MAX_LOSS for name, gain in everything.mean().items()}


def few_pairs(release: Path, _: int) -> dict[str, bool]:
    """Where the optimum is not unique: what the rule for choosing one does to Random."""
    rows = []
    for lam in (1, 0):
        options = OPENING | {"strategy": "random", "rounds": 1, "lam": lam, "seed": 1_000}
        now, then = (run(folder, **options) for folder in (ROOT, release))
        levels = (f"{100 * each['accuracy'].mean():.1f}" for each in (now, then))
        excess = (now["objective"] / then["objective"] - 1).mean()
        rows.append(
            [
                lam,
                *levels,
                difference(estimate(now["accuracy"] - then["accuracy"])),
                f"{excess:.0e}",
            ]
        )
    table("Random at five pairs", ["λ", "Now", RELEASE, "Gain", "Excess in F"], rows)
    return {}


def large(release: Path, _: int) -> dict[str, bool]:
    def costs(folder: Path) -> dict[str, tuple[float, float]]:
        books = partial(cost_of, folder, "run", f"--data={BOOKS}", "--seeds=1")
        on_books = {"CLS": books(), "CLS, μ = 1e-4": books("--mu=1e-4", "--strategy=design")}
        return on_books | project_costs(100_000, folder)

    now, then = costs(ROOT), costs(release)
    rows = [
        [name, *(f"{s:.1f} s, {gb:.2f} GB" for s, gb in (now[name], then[name]))] for name in now
    ]
    table("CLS, and a project of 100,000 documents", ["Command", "Now", RELEASE], rows)
    return {
        "CLS and the project are no slower": sum(s for s, _ in now.values())
        <= sum(s for s, _ in then.values()),
        "no command takes 5% more memory": all(
            now[name][1] <= 1.05 * then[name][1] for name in now
        ),
    }


if __name__ == "__main__":
    # The large ones come first, since a child's peak memory starts from this process's.
    parts = {"large": large, "times": times, "few-pairs": few_pairs, "accuracy": accuracy}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=2, help="of each timing")
    parser.add_argument("--only", choices=parts)
    arguments, met = parser.parse_args(), {}
    with released() as folder:
        for part in [arguments.only] if arguments.only else parts:
            met |= parts[part](folder, arguments.repeats)
    verdicts(met)
