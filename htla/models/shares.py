"""The target's class shares: as a user gives them, or estimated from a random sample's labels.

A slope is the inverse temperature that turns standardised class scores into probabilities.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import chdtrc, log_softmax, softmax

from htla.datasets.classes import classes_in, indicators
from htla.datasets.labels import class_columns, unknown_class
from htla.errors import InputError
from htla.models import sigmoids
from htla.models.calibration import MIN_LABELS
from htla.numerics import Flags, Floats, Indices, Labels, column_rms, rms
from htla.settings import ClassShares

MIN_SHARE = 1e-6
SUM_TOLERANCE = 0.021  # So that shares may be rounded.
SLOPE, SLOPE_SPREAD, MIN_SLOPE = 1.75, 1.4, 0.2  # The slope's Gaussian prior, and its floor.
OFFSET_SPREADS = 0.2, 0.5, 1.0, 2.0, 4.0  # The offsets' prior standard deviations, equally likely.
PRIOR_WEIGHT = 0.1  # Of the source's shares beside the predicted ones, so that no class has none.
# For labels that are no random sample. The prior on how far a document's own class leads, by the
# root of the classes; the prior variance of the shares' shift; and the level of the test for one.
LEAD, LEAD_DOCUMENTS, SHIFT_VARIANCE, SHIFT_LEVEL = 0.6, 5, 0.19, 0.15
MAX_MATCHING_STEPS = 200


def check_shares(given: ClassShares, classes: Iterable[str], several: bool = False) -> None:
    """Raise InputError unless these are shares of some or all of the classes."""
    names = sorted(set(classes) - {""})
    columns = class_columns((name for name, _ in given), names)
    for (name, _), column in zip(given, columns, strict=True):
        if column is None:
            raise InputError(f"The class shares are wrong: {unknown_class(name, names)}.")
        if columns.count(column) > 1:
            raise InputError(f"The class shares name {names[column]!r} twice.")
    total = sum(share for _, share in given)
    is_short = total < 1 - SUM_TOLERANCE and len(given) == len(names)
    if not several and (total > 1 + SUM_TOLERANCE or is_short):
        raise InputError(f"The class shares must add up to 1, and add up to {total:g}.")


def resolve_shares(given: ClassShares, labels: Labels, several: bool = False) -> Floats:
    """The share of each class of `labels`. Those not named divide the rest as the labels do.

    With `several` labels they keep the labels' shares. A named class that `labels` lack, as a rare
    one may in a split, is left out.
    """
    distinct, counts = np.unique(labels[labels != ""], return_counts=True)
    classes = classes_in(distinct.tolist(), several)
    own = counts @ indicators(distinct, np.array(classes), several) / counts.sum()
    shares = np.full(len(classes), np.nan)
    columns = class_columns((name for name, _ in given), classes)
    for (_, share), column in zip(given, columns, strict=True):
        if column is not None:
            shares[column] = share
    rest, unnamed = max(1 - sum(share for _, share in given), 0), np.isnan(shares)
    if several:
        return np.where(unnamed, own, shares)
    shares[unnamed] = rest * own[unnamed] / own[unnamed].sum()
    return _normalized(shares)


def _normalized(weights: Floats) -> Floats:
    positive = np.maximum(weights, MIN_SHARE)
    return np.asarray(positive / positive.sum())


def source_weights(labels: Labels, shares: Floats) -> Floats:
    """Weights that give the source documents these class shares, as evenly as they can.

    An unlabelled document's class is unknown, so the labelled ones make up the difference.
    """
    labelled = labels != ""
    _, codes, counts = np.unique(labels[labelled], return_inverse=True, return_counts=True)
    priors = counts / counts.sum()
    even = (shares / priors).min()
    weights = np.full(len(labels), even / len(labels))
    weights[labelled] += ((shares - even * priors) / counts)[codes]
    return weights


def to_logits(
    scores: Floats, shares: Floats, slope: float | Floats, several: bool
) -> tuple[float | Floats, Floats]:
    """The factors and then the offsets that give logits with this slope, and these mean shares."""
    centred = scores - scores.mean(axis=0)
    if several:
        factors = slope / column_rms(centred)
        return factors, sigmoids.offsets_for(factors * scores, shares)
    factor = float(slope) / rms(centred)
    return factor, factor * matching_offsets(scores, _normalized(shares), float(slope))


def matching_offsets(scores: Floats, shares: Floats, slope: float) -> Floats:
    """The offsets with which the documents' mean probabilities are these shares (Sinkhorn)."""
    centre = scores.mean(axis=0)
    scale = slope / rms(scores - centre)
    likelihoods, odds = softmax(scale * (scores - centre), axis=1), shares.copy()
    for _ in range(MAX_MATCHING_STEPS):
        means = odds * (1 / (likelihoods @ odds) @ likelihoods) / len(scores)
        if np.allclose(means, shares, rtol=1e-3, atol=0):
            break
        odds *= shares / means
    logits = np.log(odds)
    return np.asarray((logits - logits.mean()) / scale - centre)


class ShareEstimate(NamedTuple):
    shares: Floats
    slope: Any  # How well the scores tell the classes apart: one number, or one for each class.


def estimate_shares(
    scores: Floats,
    priors: Floats,
    sample: tuple[Indices, Flags],
    known: tuple[Indices, Flags],
    several: bool = False,
) -> ShareEstimate:
    """The shares, from the scores of all documents and the rows and classes of a `sample`.

    Counting the sample's labels would be worse than the `priors` where classes are many. So a
    logistic regression learns only how far the scores are off, which is nothing if they are right.
    The `known` rows and classes, which may be more than the sample's, count as they are.
    """
    if several:
        slope, probabilities = sigmoids.fit(scores, priors, *sample)
    else:
        slope, probabilities = _fit_softmax(scores, priors, sample[0], sample[1].argmax(axis=1))
    probabilities[known[0]] = known[1]
    shares = probabilities.mean(axis=0)
    return ShareEstimate(shares if several else _normalized(len(scores) * shares), slope)


def _fit_softmax(
    scores: Floats, priors: Floats, rows: Indices, codes: Indices
) -> tuple[Any, Floats]:
    """The slope that fits the classes of these rows, and every document's probabilities."""
    predicted = np.bincount(scores.argmax(axis=1), minlength=len(priors)) / len(scores)
    expected = _normalized(predicted + PRIOR_WEIGHT * priors)
    scores = scores - scores.mean(axis=0)
    scores /= rms(scores)
    pilot, _ = _logistic_fit(scores[rows], codes, np.log(expected), OFFSET_SPREADS[-2])
    slope = max(pilot[0], MIN_SLOPE)
    offsets = slope * matching_offsets(scores, expected, slope)
    fits, evidence = zip(
        *(_logistic_fit(scores[rows], codes, offsets, spread) for spread in OFFSET_SPREADS),
        strict=True,
    )
    slope, *offsets = softmax(evidence) @ np.array(fits)
    return max(slope, MIN_SLOPE), softmax(slope * scores + offsets, axis=1)


def shifted_shares(scores: Floats, priors: Floats, rows: Indices, truth: Flags) -> Floats | None:
    """The shares that labels show even if they favour some classes; None if the `priors` may hold.

    It is the regression estimator: the labels' own shares, less what their documents' scores say
    of the way they were chosen. That correction is taken to be uncertain by all of its size.
    """
    (total, count), labelled = scores.shape, len(rows)
    if labelled < MIN_LABELS or truth.any(axis=0).sum() < 2:
        return None
    scores = scores - scores.mean(axis=0)
    scores -= scores.mean(axis=1, keepdims=True)
    scores, one_hot = scores[rows] / rms(scores), truth.astype(float)
    centred = one_hot - (own := one_hot.mean(axis=0))
    lead = np.vdot(centred, scores) + LEAD_DOCUMENTS * LEAD * np.sqrt(count)
    lead = max(lead / (np.vdot(centred, centred) + LEAD_DOCUMENTS), MIN_SLOPE)
    correction = scores.mean(axis=0) / lead
    variance = (1 / labelled - 1 / total) / lead**2 + np.mean(correction**2) + MIN_SHARE
    shift, spread = own - correction - priors, SHIFT_VARIANCE / count
    if chdtrc(count - 1, shift @ shift / variance) > SHIFT_LEVEL:
        return None
    # No class has fewer documents than have its label.
    known = one_hot.sum(axis=0) / total
    left = 1 - labelled / total
    rest = np.maximum(
        priors + shift * spread / (spread + variance) - known, PRIOR_WEIGHT * left / count
    )
    return _normalized(known + left * _normalized(rest))


def _logistic_fit(
    scores: Floats, codes: Indices, offsets: Floats, spread: float
) -> tuple[Floats, float]:
    """The likeliest slope and offsets under Gaussian priors, and Laplace's log evidence."""
    one_hot, mean = np.eye(len(offsets))[codes], np.append(SLOPE, offsets)
    precision = np.append(SLOPE_SPREAD, np.full(len(offsets), spread)) ** -2.0

    def loss(point: Floats) -> tuple[float, Floats]:
        logs = log_softmax(point[0] * scores + point[1:], axis=1)
        errors, pull = np.exp(logs) - one_hot, precision * (point - mean)
        gradient = np.append(np.vdot(errors, scores), errors.sum(axis=0)) + pull
        return pull @ (point - mean) / 2 - np.vdot(logs, one_hot), gradient

    def hessian(point: Floats) -> Floats:
        p = softmax(point[0] * scores + point[1:], axis=1)
        by_slope = p * (scores - (p * scores).sum(axis=1, keepdims=True))
        matrix = np.diag(precision)
        matrix[0, 0] += np.vdot(by_slope, scores)
        matrix[0, 1:] = matrix[1:, 0] = by_slope.sum(axis=0)
        matrix[1:, 1:] += np.diag(p.sum(axis=0)) - p.T @ p
        return matrix

    best = minimize(loss, mean, jac=True, hess=hessian, method="trust-ncg")
    return best.x, (np.log(precision).sum() - np.linalg.slogdet(best.hess)[1]) / 2 - best.fun
