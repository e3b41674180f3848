"""What a project's money has gained: its score as the purchases came, on its own labels."""

import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from htla.active.learner import ActiveLearner
from htla.datasets.metrics import leading_metric
from htla.models.calibration import MIN_LABELS
from htla.models.training import fold_count
from htla.numerics import Labels
from htla.projects import scoring
from htla.projects.fits import Fits

SHARES = 0, 0.25, 0.5, 0.75, 1  # Of the purchases, at the curve's points.
MIN_PURCHASES = 10  # Of one kind, to tell what they gain.
TRANSLATIONS, LABELS = "translations", "labels"
NONE: dict[str, Any] = {"curve": [], "gains": {}}


class Replayed(NamedTuple):
    """For each number of translations and of labels, the predictions for the scored documents."""

    predictions: Labels


def measure(fits: Fits) -> dict[str, Any]:
    """The `curve` of the score against money, and the `gains` of each kind's later half."""
    state, held_out = fits.state, scoring.held_out(fits)
    if not (held_out and len(held_out.truth) >= MIN_LABELS and state.purchases):
        return NONE
    is_label = np.array([not state.rows[i].source for i in state.purchases])
    kinds = {TRANSLATIONS: np.array(state.purchases)[~is_label].tolist()}
    kinds[LABELS] = np.array(state.purchases)[is_label].tolist()
    ends = sorted({round(share * len(is_label)) for share in SHARES})
    points = [(int(np.sum(~is_label[:end])), int(is_label[:end].sum())) for end in ends]
    translations, labels = points[-1]
    halves = {TRANSLATIONS: (translations // 2, labels), LABELS: (translations, labels // 2)}
    halves = {kind: each for kind, each in halves.items() if len(kinds[kind]) >= MIN_PURCHASES}
    earlier = sorted({*points[:-1], *halves.values()})

    def replay() -> Replayed:
        return Replayed(np.array(_replay(fits, kinds[TRANSLATIONS], kinds[LABELS], earlier)))

    about = state.purchases, sorted(state.test_labels)
    rows = fits.stored(Replayed, about, replay).predictions
    replayed = zip(earlier, rows, strict=True)
    scored = {at: held_out._replace(predictions=row) for at, row in replayed if row[0]}
    scored[points[-1]] = held_out
    metric = leading_metric(fits.target.shares, state.several)
    curve = [
        {"money": state.cost(state.purchases[:end]), TRANSLATIONS: at[0], LABELS: at[1]}
        | _figures("score", scored[at].score(metric))
        for end, at in zip(ends, points, strict=True)
        if at in scored
    ]
    gains = {}
    for kind, at in halves.items():
        if at not in scored:
            continue
        later = kinds[kind][len(kinds[kind]) // 2 :]
        gain = _figures("gain", held_out.gain_over(scored[at].predictions, metric))
        gains[kind] = {"count": len(later), "money": state.cost(later), **gain}
    return {"curve": curve, "gains": gains}


def _figures(name: str, values: Sequence[float]) -> dict[str, float]:
    return {key: round(value, 4) for key, value in zip((name, "low", "high"), values, strict=True)}


def _replay(
    fits: Fits,
    translations: Sequence[int],
    labels: Sequence[int],
    points: Collection[tuple[int, int]],
) -> list[Labels]:
    """The predictions with only the first so many translations and labels, for each such point."""
    target_rows = {place: row for row, place in enumerate(fits.state.targets)}
    bought, results, last = [target_rows[place] for place in labels], [], None
    for number, (n_translations, n_labels) in enumerate(points, start=1):
        stage = f"Measuring what the money gained, {number} of {len(points)}"
        if n_translations != last:
            learner = fits.trained.without([fits.items[i] for i in translations[n_translations:]])
            learner.completed(fits.stage(stage))
            last = n_translations
        fits.pause(stage)
        results.append(_cross_validated(learner, bought, n_labels, list(fits.state.test_labels)))
    return results


def _cross_validated(
    learner: ActiveLearner, bought: Sequence[int], count: int, tests: Sequence[int]
) -> Labels:
    """The predictions for the scored rows, each from `count` bought labels that are not its own.

    The fewer labels it takes, the fewer folds leave enough of them.
    """
    labels = learner.labels
    scored = np.array(sorted(labels.scored), np.intp)
    if not learner.svm:  # The completion is zero, so there are no predictions.
        return np.full(len(scored) + len(tests), "")
    folds = fold_count(learner.featurized.n_target)
    if count < len(bought) and labels.scored <= set(bought):
        folds = min(math.ceil(len(bought) / (len(bought) - count)), folds)

    def predict(held_out: Collection[int]) -> Labels:
        unused = [row for row in bought if row not in held_out][count:]
        return (
            learner.trainer().fit(labels.without(np.array([*held_out, *unused], np.intp))).labels()
        )

    predictions = np.empty(len(scored), object)
    for fold in range(folds := min(folds, len(scored))):
        predictions[fold::folds] = predict(set(scored[fold::folds].tolist()))[scored[fold::folds]]
    return np.array([*predictions, *(predict(())[list(tests)] if tests else ())])
