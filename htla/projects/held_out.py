"""The score of predictions on labels that they never saw, with its intervals."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import betabinom, binomtest
from sklearn.metrics import confusion_matrix

from htla.datasets.classes import paired_indicators
from htla.datasets.metrics import macro_f1, measure
from htla.numerics import Flags, Floats, Labels, Stream, seeded_rng

REVIEW_SHARES = np.linspace(0, 1, 21)
RESAMPLES, PRIOR_WEIGHT = 400, 0.35
SCORE_FIELDS = (
    "scored", "accuracy", "accuracy_low", "accuracy_high", "macro_f1", "macro_f1_low",
    "macro_f1_high", "majority", "guessing_f1", "beats_majority", "by_class", "confusion",
    "reviewed_accuracy", "reviewed_misses",
)  # fmt: skip
CLASS_FIELDS = "precision", "precision_low", "precision_high", "recall", "recall_low", "recall_high"


class HeldOut(NamedTuple):
    """The documents that can be scored: each was labelled by a fit that never saw its label."""

    truth: Labels
    predictions: Labels
    risks: Floats
    others: int  # The target documents that have no label at all.
    several: bool = False

    def record(self, metric: str = "accuracy") -> dict[str, Any]:
        """The fields of `SCORE_FIELDS`. The `metric` decides whether the model beats guessing."""
        truth, predictions, several = self.truth, self.predictions, self.several
        metrics, is_right = measure(truth, predictions, several), truth == predictions
        names, true, predicted = paired_indicators(truth, predictions, several)
        (_, low, high), (_, f1_low, f1_high) = map(self.score, ("accuracy", "macro_f1"))

        labels, counts = np.unique(truth, return_counts=True)
        is_commonest, guessing = truth == labels[counts.argmax()], _shuffled_f1(true, predicted)
        # A sign test on the documents that only one of the two gets right.
        wins, losses = int(np.sum(is_right > is_commonest)), int(np.sum(is_right < is_commonest))
        is_more_accurate = wins > losses and binomtest(wins, wins + losses).pvalue < 0.05
        has_higher_f1 = metrics["macro_f1"] > np.quantile(guessing, 0.975) + 1e-9
        misses = (true & ~predicted).sum(axis=1)
        found = _rounded(self._found(misses) / misses.sum()) if misses.any() else None
        return {
            "scored": len(truth),
            **metrics,
            "accuracy_low": low,
            "accuracy_high": high,
            "macro_f1_low": f1_low,
            "macro_f1_high": f1_high,
            "majority": float(is_commonest.mean()),
            "guessing_f1": float(guessing.mean()),
            "beats_majority": bool(is_more_accurate if metric == "accuracy" else has_higher_f1),
            "by_class": list(map(self._of_class, names.tolist(), true.T, predicted.T)),
            "confusion": None if several else _confusion(truth, predictions, names),
            "reviewed_accuracy": _rounded(is_right.mean() + self._found(~is_right) / len(truth)),
            "reviewed_misses": found,
        }

    def score(self, metric: str) -> tuple[float, float, float]:
        """A metric, and the ends of its 95% interval."""
        given = self.truth, self.predictions, self.several
        value = measure(*given)[metric]
        if metric == "accuracy":
            hits = int(np.sum(self.truth == self.predictions))
            return value, *share_interval(hits, len(self.truth), self.others)
        low, high = _f1_interval(*paired_indicators(*given)[1:], self.others)
        return value, min(low, value), max(high, value)

    def gain_over(self, others: Labels, metric: str) -> tuple[float, float, float]:
        """The gain over other predictions, with its 95% interval by a paired Bayesian bootstrap."""
        ones = np.ones(len(self.truth))
        weights = np.vstack(
            [ones / len(ones), seeded_rng(0, Stream.BOOTSTRAP).dirichlet(ones, RESAMPLES)]
        )

        def scores(predictions: Labels) -> Floats:
            if metric == "accuracy":
                return np.asarray(weights @ (self.truth == predictions))
            return macro_f1(weights, *paired_indicators(self.truth, predictions, self.several)[1:])

        gains = scores(self.predictions) - scores(others)
        low, high = np.quantile(gains[1:], [0.025, 0.975])
        return float(gains[0]), float(low), float(high)

    def _of_class(self, name: str, true: Flags, predicted: Flags) -> dict[str, Any]:
        hits, figures = int(np.sum(true & predicted)), list[float | None]()
        for count in (int(predicted.sum()), int(true.sum())):
            others = max(round(self.others * count / len(true)), min(self.others, 1))
            figures += (
                (hits / count, *_class_interval(hits, count, others)) if count else [None] * 3
            )
        return {
            "class": name,
            "documents": int(true.sum()),
            **dict(zip(CLASS_FIELDS, figures, strict=True)),
        }

    def _found(self, errors: Any) -> Floats:
        """How many of the errors each of `REVIEW_SHARES` finds, the riskiest documents first."""
        found = np.append(0, np.cumsum(errors[np.argsort(-self.risks, kind="stable")]))
        return np.asarray(np.interp(REVIEW_SHARES, np.linspace(0, 1, len(found)), found))


def share_interval(hits: int, count: int, others: int) -> tuple[float, float]:
    """A 95% interval for the share of hits in the `others`, or with none, in cases like these.

    One is the beta-binomial prediction interval from a uniform prior, and the other Wilson's.
    """
    if others:
        low, high = np.divide(betabinom.interval(0.95, others, hits + 1, count - hits + 1), others)
    else:
        low, high = binomtest(hits, count).proportion_ci(method="wilson")
    return float(min(low, hits / count)), float(max(high, hits / count))


def _class_interval(hits: int, count: int, others: int) -> tuple[float, float]:
    """Wider than `share_interval`, as Clopper and Pearson's is, since a class has few counts."""
    if not others:
        return tuple(binomtest(hits, count).proportion_ci())
    low = betabinom.ppf(0.025, others, hits, count - hits + 1) / others if hits else 0
    high = betabinom.ppf(0.975, others, hits + 1, count - hits) / others if hits < count else 1
    return float(min(low, hits / count)), float(max(high, hits / count))


def _f1_interval(true: Flags, predicted: Flags, others: int) -> tuple[float, float]:
    """A 95% interval for the macro-F1 of the `others`, or with none, of documents like these.

    It is the Bayesian bootstrap. A small sample may lack errors or hits by chance, so each class
    gets a little of a miss and a false alarm for the lower end, and of two hits for the upper.
    """
    if not true.shape[1]:
        return 0.0, 1.0
    rng = seeded_rng(0, Stream.BOOTSTRAP)
    cases = np.packbits(np.hstack([true, predicted]), axis=1)  # Equal documents are drawn as one.
    _, firsts, counts = np.unique(cases, axis=0, return_index=True, return_counts=True)
    true, predicted = true[firsts], predicted[firsts]
    weights = rng.dirichlet(np.append(counts, [PRIOR_WEIGHT] * 2), RESAMPLES)
    weights = rng.multinomial(others, weights).astype(float) if others else weights
    every, none = np.ones(true.shape[1], bool), np.zeros(true.shape[1], bool)
    low = macro_f1(weights, np.vstack([true, every, none]), np.vstack([predicted, none, every]))
    high = macro_f1(weights, np.vstack([true, every, every]), np.vstack([predicted, every, every]))
    return float(np.quantile(low, 0.025)), float(np.quantile(high, 0.975))


def _shuffled_f1(true: Flags, predicted: Flags) -> Floats:
    """The macro-F1 of the same predictions in random orders, which is that of guessing."""
    rng, (rows, columns) = seeded_rng(0, Stream.BOOTSTRAP), np.nonzero(true)
    weights = (2 / (true.sum(axis=0) + predicted.sum(axis=0)) / max(true.shape[1], 1))[columns]
    orders = (rng.permutation(len(true)) for _ in range(RESAMPLES))
    return np.array([predicted[order[rows], columns] @ weights for order in orders])


def _confusion(truth: Labels, predictions: Labels, names: Labels) -> Any:
    with warnings.catch_warnings(action="ignore"):  # It warns of a sample with one class.
        counts = confusion_matrix(truth, predictions)
    return pd.DataFrame(counts, names.tolist(), names.tolist()).to_dict("index")


def _rounded(values: Floats) -> list[float]:
    return list(values.round(4).tolist())
