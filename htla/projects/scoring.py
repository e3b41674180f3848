"""How good a project's labels are, and which of them a person should review."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import betabinom, binomtest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from htla.datasets.corpus import Row
from htla.datasets.metrics import measure
from htla.models import calibration
from htla.numerics import Floats, Labels
from htla.projects.fits import Fits, TargetFit
from htla.projects.state import ProjectState
from htla.projects.tables import PREDICTION_COLUMNS, Table, sheet
from htla.tables.records import plain_records

REVIEW_BELOW = 0.6  # The probability under which a label is flagged.
MIN_COVERAGE = 0.05  # Under it, a document shares no more with what was learnt than chance gives.
UNCHECKED = "unchecked"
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
    truth = [*(labels.labels[row] for row in sorted(labels.scored)), *tests.values()]
    if not truth:
        return dict.fromkeys(SCORE_FIELDS) | {"scored": 0}
    scores = np.vstack([fit.held_out, fit.scores[list(tests)]])
    top = calibration.probabilities(scores, fit.scale).max(axis=1)
    others = len(state.targets) - len(labels.labels) - len(tests)
    return HeldOut(np.array(truth), fit.classes[scores.argmax(axis=1)], top, others).record()


def accuracy_interval(accuracy: float, scored: int, others: int) -> tuple[float, float]:
    """A 95% interval for the accuracy on the `others`, or with none, on documents like these.

    One is the beta-binomial prediction interval from a uniform prior, and the other Wilson's.
    """
    right = round(accuracy * scored)
    if others:
        low, high = np.divide(
            betabinom.interval(0.95, others, right + 1, scored - right + 1), others
        )
    else:
        low, high = binomtest(right, scored).proportion_ci(method="wilson")
    return float(min(low, accuracy)), float(max(high, accuracy))


def needs_review(probabilities: Floats, coverage: Floats) -> NDArray[np.bool_]:
    return (probabilities < REVIEW_BELOW) | (coverage < MIN_COVERAGE)


def review_curve(probabilities: Floats, is_right: NDArray[np.bool_]) -> list[float]:
    """The accuracy once each of `REVIEW_SHARES` is corrected, the least probable labels first."""
    errors = np.append(0, np.cumsum(~is_right[np.argsort(probabilities, kind="stable")]))
    mended = np.interp(REVIEW_SHARES, np.linspace(0, 1, len(errors)), errors)
    return list((1 - (errors[-1] - mended) / len(is_right)).round(4).tolist())


def basis(state: ProjectState) -> str:
    """What the probabilities rest on. With nothing known of the class shares, there are none."""
    if len(state.target_labels.sample) >= calibration.MIN_LABELS:
        return "calibrated"
    return "rough" if state.settings.learner.class_shares else UNCHECKED


def prediction_table(state: ProjectState, fit: TargetFit, new: Sequence[Row] = ()) -> Table:
    """A row for each target document, where a person's label counts; or for each `new` one."""
    margins = np.diff(np.sort(fit.scores, axis=1)[:, -2:]).round(4).ravel()
    top = calibration.probabilities(fit.scores, fit.scale).max(axis=1).round(4)
    labels, flags = fit.classes[fit.scores.argmax(axis=1)], needs_review(top, fit.coverage)
    how = basis(state)

    def row(i: int, document: Row, label: str, margin: float, *doubt: object) -> tuple[Any, ...]:
        id_, text = document.id, "" if i in state.withheld else document.target
        if given := state.current(i):
            return id_, text, given, margin, 1.0, False, "person", ""
        is_unchecked = how == UNCHECKED or (i in state.unsampled and how == "calibrated")
        probability, flag, origin = (None, True, UNCHECKED) if is_unchecked else (*doubt, how)
        return id_, text, label, margin, probability, bool(flag and text), origin, label

    places = [-1] * len(new) or state.targets
    columns = (each.tolist() for each in (labels, margins, top, flags))
    rows = list(map(row, places, new or [state.rows[i] for i in places], *columns))
    return sheet(state, ("id", "target", "label", *PREDICTION_COLUMNS), rows, state.classes)
