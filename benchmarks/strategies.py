"""The standard rules of active learning beside ours, with the refined model and 60 pairs."""

import pandas as pd

import htla
from benchmarks import tasks
from benchmarks.report import difference, table
from htla.analysis.intervals import estimate, seed_gains

STRATEGIES = "uncertainty", "coreset", "design"
K, ROUNDS = 20, 3

if __name__ == "__main__":
    specs, seeds = tasks.chosen(__doc__)
    plan, gains = {"k": K, "rounds": ROUNDS, "seed": seeds[0], "seeds": len(seeds)}, {}
    for spec in specs:
        records = htla.run(spec, strategy=["random", *STRATEGIES], jobs=-1, **plan)
        last = range(ROUNDS, ROUNDS + 1)
        by_seed = {name: seed_gains(records, name, last) for name in STRATEGIES}
        gains[tasks.family(spec), spec] = pd.DataFrame(by_seed)
    by_task = pd.concat(gains, names=["family", "task"])
    groups = {**dict(list(by_task.groupby("family", sort=False))), "All tasks": by_task}
    rows = [
        [title, *(difference(estimate(group[name].groupby("seed").mean())) for name in STRATEGIES)]
        for title, group in groups.items()
    ]
    table(f"Gain over random at {K * ROUNDS} pairs", ["Corpus", *STRATEGIES], rows)
