"""Against the released commit: the fits' time, and their accuracy over the sliders."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

import htla
from benchmarks.support import tasks
from benchmarks.support.report import difference, table
from benchmarks.support.scale import ROOT, Scale, Targets, run

RELEASE = "3fbb63d"
# Each case's options, and the largest share of the release's time.
CASES: dict[str, tuple[dict[str, Any], float]] = {
    "Words": ({}, 1 / 8),
    "N-grams": ({"data": "sib200:eng_Latn-deu_Latn"}, 1 / 8),
    "The refined model": ({"model": "refined"}, 1 / 4),
    "μ = 0.001": ({"seeds": 2, "mu": 1e-3}, 1 / 3),
    "μ = 0.003": ({"seeds": 1, "mu": 3e-3}, 1 / 3),
}
# γ is a share of each task's automatic value.
SETTINGS: list[dict[str, Any]] = [
    *({"gamma": share} for share in (1, 0.01, 0.1, 0.5, 0.87, 1.15, 1.5)),
    *({"lam": lam} for lam in (0, 0.03, 30)),
    *({"mu": mu} for mu in (1e-4, 1e-3, 3e-3)),
    {"rank": 10},
    {"model": "refined"},
]
MAX_LOSS = 0.005

# A short run comes first, so that no import is on the clock.
_PROGRAM = """
import json, sys, time
import htla
htla.run(model="dmmc", rounds=2, seeds=1, rank=5)
started = time.process_time()
records = htla.run(**json.loads(sys.argv[1]))
print(records.assign(total=time.process_time() - started).to_json(orient="records"))
"""


@cache
def release(scale: Scale) -> Path:
    """A folder with the release's files. A clone may lack them, so a tiny run takes its own."""
    if scale.tiny:
        return ROOT
    (folder := scale.scratch / RELEASE).mkdir()
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder


def run_in(folder: Path, options: dict[str, Any]) -> pd.DataFrame:
    """`htla.run` by the version in this folder. Each record has the run's `total` seconds."""
    line = [sys.executable, "-P", "-c", _PROGRAM, json.dumps(options)]
    threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    variables = os.environ | threads | {"PYTHONPATH": str(folder)}
    return pd.DataFrame(json.loads(subprocess.check_output(line, env=variables)))


def times(scale: Scale) -> Targets:
    opening = {"data": scale.task(tasks.JAVANESE), "model": "dmmc", "k": 5}
    opening |= {"rounds": scale.size(12, 2), "seeds": len(scale.seeds())}
    folders, rows, targets = (ROOT, release(scale)), [], {}
    for name in scale.size(CASES, ["Words"]):
        options, target = opening | CASES[name][0], CASES[name][1]
        turns, seconds = scale.size([0, 1, 1, 0], [0, 1]), [0.0, 0.0]  # Each goes first once.
        for turn in turns:
            total = run_in(folders[turn], options)["total"][0]
            seconds[turn] += total / turns.count(turn) / options["seeds"]
        now, then = seconds
        rows.append([name, f"{now:.2f} s", f"{then:.2f} s", f"1/{then / now:.1f}"])
        targets[f"{name}: at most 1/{1 / target:g} of the time"] = now / then <= target
    table("Processor time for each seed", ["Fits", "Now", RELEASE, "Ratio"], rows)
    return targets


def gains(folder: Path, options: dict[str, Any], spec: str) -> pd.Series:
    """Each strategy's gain in accuracy over the version in this folder."""
    options = options | {"data": spec}
    if "gamma" in options:
        options["gamma"] *= htla.run(spec, strategy="random", rounds=1, seeds=1)["gamma"][0]
    now, then = (
        run_in(each, options).set_index(["strategy", "seed", "round"])["accuracy"]
        for each in (ROOT, folder)
    )
    return (now - then).astype(float).groupby("strategy").mean()


def accuracy(scale: Scale) -> Targets:
    plan = {"model": "dmmc", "k": 10, "rounds": scale.size(4, 1), "seeds": len(scale.seeds(3))}
    by_setting = {}
    for setting in scale.size(SETTINGS, SETTINGS[:1]):
        specs = scale.tasks(tasks.DEVELOPMENT)
        if "mu" in setting:  # The release then takes minutes for a seed on n-grams.
            specs = [spec for spec in specs if not spec.startswith("sib200")]
        with ThreadPoolExecutor(2) as pool:
            by_task = pool.map(partial(gains, release(scale), plan | setting), specs)
            by_setting[str(setting)] = pd.DataFrame(by_task)
    overall = pd.concat(by_setting.values())
    rows = [[name, *(difference(each[s]) for s in overall)] for name, each in by_setting.items()]
    table(f"Points over {RELEASE}, with intervals over tasks", ["Setting", *overall], rows)
    return {f"{name} is as accurate": gain >= -MAX_LOSS for name, gain in overall.mean().items()}


if __name__ == "__main__":
    run(__doc__, times, accuracy)
