"""How good a project's labels are, and how many documents they route."""

from typing import Any

import numpy as np

from htla.datasets.classes import labels_of
from htla.datasets.metrics import leading_metric
from htla.models.thresholds import expected_recall, leads, resolve_recall
from htla.projects.fits import Fits, TargetFit
from htla.projects.held_out import CLASS_FIELDS, SCORE_FIELDS, HeldOut
from htla.projects.predictions import Uncertainty, final_classes

RECALLS = np.linspace(0.05, 1, 20)
FIELDS = *SCORE_FIELDS, "measure", "routed", "asked_recall", "to_read"


def score(fits: Fits) -> dict[str, Any]:
    """The `FIELDS`, from the sample and from the table's labels."""
    state, fit = fits.state, fits.target
    final, names = final_classes(state, fit), fit.classes.tolist()
    asked = resolve_recall(state.settings.learner.recall, names, fit.shares, fit.several)
    is_sought, metric = fit.several | ~np.isnan(asked), leading_metric(fit.shares, fit.several)
    record = dict.fromkeys(FIELDS) | {
        "scored": 0,
        "measure": metric,
        "routed": int(final[:, is_sought].any(axis=1).sum()) if is_sought.any() else None,
        "asked_recall": {n: r for n, r in zip(names, asked.tolist(), strict=True) if r > 0},
        "to_read": _to_read(fit, list(state.target_labels.labels)),
    }
    if not (held := held_out(fits)):
        return record
    scored = held.record(metric)
    counts = dict(zip(names, final.sum(axis=0).tolist(), strict=True))
    # A class that the sample never met still has its row.
    rows = {name: {"class": name, "documents": 0} | dict.fromkeys(CLASS_FIELDS) for name in names}
    rows |= {row["class"]: row for row in scored["by_class"]}
    by_class = [rows[name] | {"predicted": counts.get(name, 0)} for name in sorted(rows)]
    return record | scored | {"by_class": by_class}


def held_out(fits: Fits) -> HeldOut | None:
    """The sample's rows in order, and then those of the labels that only score."""
    state, fit = fits.state, fits.target
    labels, tests = state.target_labels, state.test_labels
    if not (truth := [*(labels.labels[row] for row in sorted(labels.scored)), *tests.values()]):
        return None
    scores = np.vstack([fit.held_out, fit.scores[list(tests)]])
    chances = np.vstack([fit.held_out_probabilities(), fit.probabilities()[list(tests)]])
    predictions = labels_of(scores, fit.classes, fit.several)
    risks = Uncertainty.of(fit, scores, chances).risk
    others = len(state.targets) - len(labels.labels) - len(tests)
    return HeldOut(np.array(truth), predictions, risks, others, fit.several)


def _to_read(fit: TargetFit, labelled: list[int]) -> dict[str, list[int]]:
    """For each class, the documents that it should take to reach each of `RECALLS`.

    Those that a person has labelled are left out, unless all are.
    """
    rows = np.delete(
        np.arange(len(fit.scores)), labelled if len(labelled) < len(fit.scores) else []
    )
    curves = expected_recall(leads(fit.scores[rows], fit.several), fit.probabilities()[rows]).T
    counts = (np.minimum(curve.searchsorted(RECALLS) + 1, len(rows)).tolist() for curve in curves)
    return dict(zip(fit.classes.tolist(), counts, strict=True))
