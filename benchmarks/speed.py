"""A warm round on CLS books against one dense SVD of its matrix, and the memory of a whole run."""

import resource
import subprocess
import sys
import time

import numpy as np

import htla
from benchmarks.report import table, verdicts
from htla import corpora
from htla.studies.splits import Splits

SPEC = "cls:books-de"


def peak_megabytes() -> float:
    """Of the default run, in a process of its own, so that the dense matrix is not counted."""
    command = [sys.executable, "-m", "htla", "run", "--data", SPEC]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit / 1e6


def svd_seconds(matrix: np.ndarray) -> float:
    started = time.perf_counter()
    np.linalg.svd(matrix, full_matrices=False)
    return time.perf_counter() - started


if __name__ == "__main__":
    peak = peak_megabytes()
    records = htla.run(SPEC, k=10, seeds=3)
    warm = records[records["round"] > 1].groupby("strategy", sort=False)["seconds"]

    # The SVD gets every core and the faster of its two orientations; a round uses one core.
    dense = Splits(corpora.load(SPEC))[0].groundwork.matrix({}).values.toarray()
    svd = min(svd_seconds(dense), svd_seconds(dense.T))

    table(
        f"One dense SVD of {dense.shape[0]:,} × {dense.shape[1]:,} took {svd:.1f} s",
        ["Strategy", "Median warm round", "Slowest", "SVD over median", "SVD over slowest"],
        [
            [
                f"`{name}`",
                *(f"{seconds:.2f} s" for seconds in (own.median(), own.max())),
                *(f"{svd / seconds:.0f}×" for seconds in (own.median(), own.max())),
            ]
            for name, own in warm
        ],
    )
    print(f"\n`htla run --data {SPEC}` peaked at {peak:.0f} MB.")
    verdicts(
        {
            "a warm round takes under 1/50 of the SVD": svd / warm.median().max() > 50,
            "the run stays under 1 GB": peak < 1_000,
        }
    )
