"""How good a project's labels are, and which of them a person should review."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from htla.datasets.corpus import Row
from htla.datasets.metrics import measure
from htla.models import calibration
from htla.numerics import Floats, Labels
from htla.projects.fits import Fits, TargetFit
from htla.projects.state import ProjectState
from htla.projects.tables import PREDICTION_COLUMNS, Table
from htla.tables.records import plain_records

REVIEW_BELOW = 0.6  # The probability under which a label is flagged.
MIN_COVERAGE = 0.05  # Under it, a document shares no more with what was learnt than chance gives.
REVIEW_SHARES = np.linspace(0, 1, 21)
SCORE_FIELDS = (
    "scored", "accuracy", "accuracy_low", "accuracy_high", "macro_f1", "majority",
    "beats_majority", "by_class", "confusion", "reviewed_accuracy",
)  # fmt: skip


class HeldOut(NamedTuple):
    """The documents that can be scored: each was labelled by a fit that never saw its label."""

    truth: Labels
    predictions: Labels
    probabilities: Floats
    others: int  # The target documents that have no label at all.

    def record(self) -> dict[str, Any]:
        truth, predictions = self.truth, self.predictions
        metrics, is_right = measure(truth, predictions), truth == predictions
        low, high = accuracy_interval(metrics["accuracy"], len(truth), self.others)
        names = np.union1d(truth, predictions).tolist()
        precision, recall, _, totals = precision_recall_fscore_support(
            truth, predictions, zero_division=np.nan
        )
        totals = totals.astype(int)  # They are floats if no label is right.
        by_class = {"class": names, "documents": totals, "precision": precision, "recall": recall}

        # A sign test on the documents that only one of the two gets right.
        is_commonest = truth == names[totals.argmax()]
        wins, losses = int(np.sum(is_right > is_commonest)), int(np.sum(is_right < is_commonest))
        with warnings.catch_warnings(action="ignore"):  # It warns of a sample with one class.
            confusion = pd.DataFrame(confusion_matrix(truth, predictions), names, names)
        return {
            "scored": len(is_right),
            **metrics,
            "accuracy_low": low,
            "accuracy_high": high,
            "majority": float(is_commonest.mean()),
            "beats_majority": bool(wins > losses and binomtest(wins, wins + losses).pvalue < 0.05),
            "by_class": plain_records(pd.DataFrame(by_class)),
            "confusion": confusion.to_dict("index"),
            "reviewed_accuracy": review_curve(self.probabilities, is_right),
        }


def score(fits: Fits) -> dict[str, Any]:
    """The fields of `SCORE_FIELDS`, from the sample and from the table's labels."""
    state, fit = fits.state, fits.target
    labels, tests = state.target_labels, state.test_labels
    truth = [*(labels.labels[row] for row in sorted(labels.sample)), *tests.values()]
    if not truth:
        return dict.fromkeys(SCORE_FIELDS) | {"scored": 0}
    scores = np.vstack([fit.held_out, fit.scores[list(tests)]])
    top = calibration.probabilities(scores, fit.scale).max(axis=1)
    others = len(state.targets) - len(labels.labels) - len(tests)
    return HeldOut(np.array(truth), fit.classes[scores.argmax(axis=1)], top, others).record()


def accuracy_interval(accuracy: float, scored: int, others: int) -> tuple[float, float]:
    """Wilson's 95% interval, for the accuracy on the `others` or else on documents like these.

    The others are a finite sample too, which widens it. Fewer than were scored count as that many.
    """
    count, z = 1 / (1 / scored + bool(others) / max(others, scored)), ndtri(0.975)
    centre = (count * accuracy + z**2 / 2) / (count + z**2)
    margin = z * np.sqrt(count * accuracy * (1 - accuracy) + z**2 / 4) / (count + z**2)
    low, high = np.clip([centre - margin, centre + margin], [0, accuracy], [accuracy, 1])
    return float(low), float(high)


def needs_review(probabilities: Floats, coverage: Floats) -> NDArray[np.bool_]:
    return (probabilities < REVIEW_BELOW) | (coverage < MIN_COVERAGE)


def review_curve(probabilities: Floats, is_right: NDArray[np.bool_]) -> list[float]:
    """The accuracy once each of `REVIEW_SHARES` is corrected, the least probable labels first."""
    errors = np.append(0, np.cumsum(~is_right[np.argsort(probabilities, kind="stable")]))
    mended = np.interp(REVIEW_SHARES, np.linspace(0, 1, len(errors)), errors)
    return list((1 - (errors[-1] - mended) / len(is_right)).round(4).tolist())


def basis(state: ProjectState) -> str:
    is_calibrated = len(state.target_labels.sample) >= calibration.MIN_LABELS
    return "calibrated" if is_calibrated else "rough"


def prediction_table(
    state: ProjectState, fit: TargetFit, documents: Sequence[Row], known: Sequence[str]
) -> Table:
    """A row for each of the fit's documents. Where a person's label is `known`, that counts."""
    margins = np.diff(np.sort(fit.scores, axis=1)[:, -2:]).round(4).ravel()
    top = calibration.probabilities(fit.scores, fit.scale).max(axis=1).round(4)
    flags, how = needs_review(top, fit.coverage), basis(state)
    columns = (
        each.tolist() for each in (fit.classes[fit.scores.argmax(axis=1)], margins, top, flags)
    )
    rows = [
        (row.id, row.target, given, margin, 1.0, False, "person", "")
        if given
        else (row.id, row.target, label, margin, probability, flag, how, label)
        for row, given, label, margin, probability, flag in zip(
            documents, known, *columns, strict=True
        )
    ]
    return Table(("id", "target", "label", *PREDICTION_COLUMNS), rows, state.classes)
