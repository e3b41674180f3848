"""With 100 labels in hand: what 40 more pairs add, and what 100 more labels do."""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.labels import MATCHING, buy, cases, split
from benchmarks.report import difference, table, verdicts
from htla.active.learner import ActiveLearner
from htla.analysis.intervals import estimate
from htla.models.featurized import FeaturizedTask
from htla.models.linear import TargetLabels
from htla.projects import advice
from htla.settings import LearnerConfig


def measure(spec: str, seed: int) -> dict[str, float]:
    task, oracle, scorer, _ = split(spec, seed, MATCHING)
    (few, _), (many, rest) = scorer.reveal_sample(100, seed), scorer.reveal_sample(200, seed)

    def accuracy(learner: ActiveLearner, labels: dict[int, str]) -> float:
        return rest.accuracy(learner.predictor(TargetLabels(labels, frozenset(labels))).labels())

    learner, gains = buy(ActiveLearner(FeaturizedTask(task), LearnerConfig(), seed), oracle, 1), {}
    for pairs in (20, 60):
        before, with_labels = accuracy(learner, few), accuracy(learner, many)
        learner = buy(learner, oracle, 2)
        gains |= {
            f"{pairs} pairs": accuracy(learner, few) - before,
            f"{pairs} labels": with_labels - before,
        }
    return gains | {"seed": seed}


if __name__ == "__main__":
    runs = [(spec, seed) for spec, seed, shares in cases(__doc__) if shares == MATCHING]
    by_seed = (
        pd.DataFrame(Parallel(-1)(delayed(measure)(*run) for run in runs)).groupby("seed").mean()
    )
    gains = {name: estimate(by_seed[name]) for name in by_seed}
    rows = [
        [n, difference(gains[f"{n} pairs"]), difference(gains[f"{n} labels"])] for n in (20, 60)
    ]
    table("Points gained", ["Pairs", "40 more pairs", "100 more labels"], rows)
    quoted = *advice.GAINS_WITH_FEW_PAIRS, *advice.GAINS_WITH_ENOUGH_PAIRS
    verdicts({"`status` quotes these rightly": np.allclose(quoted, 100 * by_seed.mean(), atol=0.1)})
