"""A project's predictions: their probabilities, and which of them a person should review."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from htla.datasets.classes import chosen, indicators, labels_of
from htla.datasets.corpus import Row
from htla.datasets.metrics import is_dominated
from htla.models.calibration import MIN_LABELS
from htla.numerics import Flags, Floats
from htla.projects.fits import TargetFit
from htla.projects.state import ProjectState
from htla.projects.tables import PREDICTION_COLUMNS, PROBABILITY_PREFIX, Table, sheet

UNCHECKED = "unchecked"
REVIEW_SHARE = 0.2
MIN_RISK, MAX_RISK = 0.05, 0.4  # Never flagged below; and with one label, always flagged above.
FALSE_ALARM = 0.1  # Beside a missed class. Whoever gets a document in error reads it anyway.
MIN_COVERAGE = 0.05  # Under it, a document shares no more with what was learnt than chance gives.


class Uncertainty(NamedTuple):
    """How far each document's predicted label can be relied on."""

    probability: Floats  # That the label is right.
    risk: Floats  # Of a mistake that matters.

    @classmethod
    def of(cls, fit: TargetFit, scores: Floats, chances: Floats) -> "Uncertainty":
        """That of the labels that these scores give."""
        given = chosen(scores, fit.several)
        if fit.several:
            right = np.where(given, chances, 1 - chances).prod(axis=1)
            missed = 1 - np.where(given, 1, 1 - chances).prod(axis=1)
        else:  # A dominant class is the one that nobody is looking for.
            is_sought = (fit.shares < fit.shares.max()) | (not is_dominated(fit.shares))
            right, missed = chances[given], (chances * ~given) @ is_sought
        return cls(right, missed + FALSE_ALARM * (1 - right - missed))


def review_cut(fit: TargetFit, labelled: Sequence[int]) -> float:
    """The risk from which a document is flagged: that of the riskiest fifth of those unlabelled."""
    risks = np.delete(Uncertainty.of(fit, fit.scores, fit.probabilities()).risk, labelled)
    cut = np.quantile(risks, 1 - REVIEW_SHARE) if len(risks) else 1
    return float(np.clip(cut, MIN_RISK, 1 if fit.several else MAX_RISK))


def needs_review(fit: TargetFit, risks: Floats, cut: float) -> Flags:
    return (risks > cut) | (fit.coverage < MIN_COVERAGE)


def basis(state: ProjectState) -> str:
    """What the probabilities rest on. With nothing known of the class shares, there are none."""
    if len(state.target_labels.sample) >= MIN_LABELS:
        return "calibrated"
    return "rough" if state.settings.learner.class_shares else UNCHECKED


def final_classes(state: ProjectState, fit: TargetFit) -> Flags:
    """The classes of each target document, where a person's label counts."""
    classes = chosen(fit.scores, fit.several)
    rows, truth = state.target_labels.encoded(fit.classes, fit.several)
    classes[rows] = truth
    return classes


def prediction_table(
    state: ProjectState, fit: TargetFit, cut: float, new: Sequence[Row] = ()
) -> Table:
    """A row for each target document, where a person's label counts; or for each `new` one."""
    chances, how = fit.probabilities(), basis(state)
    probability, risk = Uncertainty.of(fit, fit.scores, chances)
    flags = needs_review(fit, risk, cut)
    top = np.sort(fit.scores, axis=1)[:, -2:]
    margins = abs(fit.scores).min(axis=1) if fit.several else top[:, 1] - top[:, 0]
    labels = labels_of(fit.scores, fit.classes, fit.several).tolist()
    figures = np.column_stack([margins, probability, risk, chances]).round(4)

    def row(i: int, document: Row, label: str, flag: bool, own: Floats) -> tuple[Any, ...]:
        id_, text = document.id, "" if i in state.withheld else document.target
        margin, probability, *further = own.tolist()
        if given := state.current(i):
            (has,) = indicators([given], fit.classes, fit.several).astype(float).tolist()
            return id_, text, given, margin, 1.0, False, "person", "", 0.0, *has
        if how == UNCHECKED or (i in state.unsampled and how == "calibrated"):
            nothing = [None] * len(further)
            return id_, text, label, margin, None, bool(text), UNCHECKED, label, *nothing
        return id_, text, label, margin, probability, bool(flag and text), how, label, *further

    places = [-1] * len(new) or state.targets
    rows = list(map(row, places, new or [state.rows[i] for i in places], labels, flags, figures))
    header = "id", "target", "label", *PREDICTION_COLUMNS
    by_class = (PROBABILITY_PREFIX + name for name in fit.classes.tolist())
    return sheet(state, (*header, *by_class), rows, state.classes)
