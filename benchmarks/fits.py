"""The processor time and accuracy of the opening view's fits, against commit 5ae85f6's."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.report import difference, table, verdicts
from benchmarks.tasks import JAVANESE
from htla.analysis.intervals import estimate

RELEASE, ROOT = "5ae85f6", Path(__file__).parents[1]
TARGETS = {0.0: 1 / 2, 1e-3: 1 / 4}  # By μ, the largest share of the release's time.
OBJECTIVE_NOISE = 1e-6  # The solver's tolerance.

# A tiny run comes first, so that no import is on the clock.
PROGRAM = """
import json, sys, time
import htla
htla.run(model="dmmc", rounds=2, seeds=1, rank=5)
started = time.process_time()
records = htla.run(**json.loads(sys.argv[1]))
print(records.assign(total=time.process_time() - started).to_json(orient="records"))
"""


def run(folder: Path, mu: float, seed: int) -> pd.DataFrame:
    """One seed's records by the version in this folder, each with the seed's `total` seconds."""
    options = {"data": JAVANESE, "model": "dmmc", "k": 5, "rounds": 12, "seeds": 1}
    line = [sys.executable, "-c", PROGRAM, json.dumps(options | {"mu": mu, "seed": seed})]
    settings = {"PYTHONPATH": str(folder), "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    if "HTLA_DATA" in os.environ:
        settings["HTLA_DATA"] = str(Path(os.environ["HTLA_DATA"]).resolve())
    output = subprocess.check_output(line, cwd=folder, env=os.environ | settings)
    return pd.DataFrame(json.loads(output)).set_index(["strategy", "seed", "round"])


def alternate(release: Path, mu: float, seeds: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The present records and the release's. The versions take turns to go first."""
    runs: dict[Path, list[pd.DataFrame]] = {ROOT: [], release: []}
    for seed in range(seeds):
        for folder in (ROOT, release) if seed % 2 else (release, ROOT):
            runs[folder].append(run(folder, mu, seed))
    return pd.concat(runs[ROOT]).sort_index(), pd.concat(runs[release]).sort_index()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, help="for each μ (default: 10 at μ = 0, else 3)")
    parser.add_argument("--mu", type=float, choices=TARGETS, help="measure this μ alone")
    arguments = parser.parse_args()
    times: list[list[object]] = []
    changes: list[list[object]] = []
    targets = {}
    with TemporaryDirectory() as release:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=release, check=True)
        for mu in TARGETS if arguments.mu is None else [arguments.mu]:
            seeds = arguments.seeds or (3 if mu else 10)
            now, then = alternate(Path(release), mu, seeds)
            ours, theirs = (each["total"].groupby("seed").first().sum() for each in (now, then))
            cells = f"{ours:.1f} s", f"{theirs:.1f} s", f"{ours / theirs:.2f}", TARGETS[mu]
            times.append([f"{mu:g}", seeds, *cells])
            targets[f"time at μ = {mu:g}"] = ours / theirs <= TARGETS[mu]

            for strategy in now.index.unique("strategy"):
                new, old = now.loc[strategy], then.loc[strategy]
                gain = estimate((new["accuracy"] - old["accuracy"]).groupby("seed").mean())
                alike = new["picks"].map(set) == old["picks"].map(set)
                # After another pick, the two versions solve different problems.
                comparable = alike.groupby("seed").cummin()
                excess = (new["objective"] / old["objective"] - 1)[comparable].max()
                same = f"{alike.sum()} of {len(alike)}"
                changes.append([f"{mu:g}", strategy, difference(gain), same, f"{excess:.0e}"])
                targets[f"accuracy of {strategy} at μ = {mu:g}"] = not gain.high < 0
                targets[f"objective of {strategy} at μ = {mu:g}"] = excess <= OBJECTIVE_NOISE

    table("Processor time", ["μ", "Seeds", "Now", RELEASE, "Ratio", "At most"], times)
    header = ["μ", "Strategy", "Accuracy, in points", "Same batches", "Worst relative objective"]
    table(f"Differences from {RELEASE}", header, changes)
    verdicts(targets)


if __name__ == "__main__":
    main()
