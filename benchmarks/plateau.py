"""Why DMMC gains so little from the last 900 pairs of the `cls-t5` tables."""

import os
import time
from pathlib import Path

import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from benchmarks.report import difference, table
from htla import datasets
from htla.analysis.intervals import estimate
from htla.completion.solvers import complete
from htla.compute.splits import Splits
from htla.models.svm import LatentSVM
from htla.settings import CompletionConfig

SEEDS = range(1000, 1005)
USUAL = (1000, 1.0, 60)
# Pairs, γ as a share of auto, and the rank cap.
SETTINGS = [(100, 1.0, 60), USUAL, (1000, 1.0, 200), (1000, 0.85, 200), (1000, 0.7, 300)]


def measure(splits: Splits, seed: int, pairs: int, share: float, rank: int) -> list[float]:
    """The accuracy; that of a classifier given target labels; the rank; and the seconds."""
    featurized, _, scorer = splits[seed]
    matrix, started = splits.random_pairs(seed, pairs).matrix, time.perf_counter()
    completion = complete(matrix, CompletionConfig(share * featurized.auto_gamma, rank=rank), seed)
    seconds = time.perf_counter() - started
    accuracy = scorer.accuracy(
        LatentSVM.fit(completion.latent, featurized.labels).predict_targets()
    )
    labels = [row.label for row in splits.corpus.content.split(seed) if not row.source]
    ceiling = cross_val_score(
        LinearSVC(), normalize(completion.latent[matrix.source_rows :]), labels
    )
    return [accuracy, ceiling.mean(), completion.rank, seconds]


def main() -> None:
    by_setting = {setting: [] for setting in SETTINGS}
    for path in sorted(Path(os.environ["HTLA_DATA"], "cls-t5").glob("*.csv.gz")):
        splits = Splits(datasets.load(str(path)))
        for setting, results in by_setting.items():
            seeds = SEEDS if setting[0] == 100 else SEEDS[:1]
            results.append(np.mean([measure(splits, seed, *setting) for seed in seeds], axis=0))
    default, rows = np.array(by_setting[USUAL]), []
    for setting, results in by_setting.items():
        accuracy, ceiling, rank, seconds = np.mean(results, axis=0)
        change = difference(estimate(np.array(results)[:, 0] - default[:, 0])) * (setting != USUAL)
        cost = f"{seconds / default[:, 3].mean():.1f}×"
        rows.append(
            [*setting, round(rank), f"{100 * accuracy:.1f}", change, f"{100 * ceiling:.1f}", cost]
        )
    header = [
        "Pairs",
        "γ / auto",
        "Rank cap",
        "Rank",
        "Accuracy",
        "Change",
        "With target labels",
        "Time",
    ]
    table(f"Means of {len(default)} tables, in %, with intervals over tables", header, rows)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
