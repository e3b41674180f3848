"""For several labels a document: a logistic curve for each class, on its standardised scores."""

import numpy as np
from scipy.special import expit, logit

from htla.numerics import Flags, Floats, Indices, column_rms

SLOPE, SLOPE_SPREAD, MIN_SLOPE = 1.3, 0.5, 0.3  # The slopes' Gaussian prior, and their floor.
OFFSET_SPREAD = 0.7  # Of the prior around the offsets that give the source's shares.
MIN_SHARE = 1e-4
MAX_STEPS = 50


def standardized(scores: Floats) -> Floats:
    centred = scores - scores.mean(axis=0)
    return np.asarray(centred / column_rms(centred))


def offsets_for(logits: Floats, shares: Floats) -> Floats:
    """The offsets with which the documents' mean probabilities are these shares."""
    shares = shares.clip(MIN_SHARE, 1 - MIN_SHARE)
    offsets, goal = logit(shares) - logits.mean(axis=0), logit(shares)
    for _ in range(MAX_STEPS):  # Newton's method on the mean's logit, which is nearly linear.
        chances = expit(logits + offsets)
        means = chances.mean(axis=0).clip(1e-12, 1 - 1e-12)
        if abs(errors := goal - logit(means)).max() < 1e-3:
            break
        slopes = (chances * (1 - chances)).mean(axis=0) / (means * (1 - means))
        offsets += errors / np.maximum(slopes, 0.25)
    return np.asarray(offsets)


def fit(scores: Floats, priors: Floats, rows: Indices, truth: Flags) -> tuple[Floats, Floats]:
    """Each class's likeliest slope, given the `truth` of a sample's rows; and all probabilities."""
    scores = standardized(scores)
    sample, usual = scores[rows], offsets_for(SLOPE * scores, priors)
    slopes, offsets = np.full(len(priors), SLOPE), usual.copy()
    for _ in range(MAX_STEPS):  # Newton's method, for every class at once.
        chances = expit(slopes * sample + offsets)
        errors, weights = chances - truth, chances * (1 - chances)
        by_slope = (errors * sample).sum(axis=0) + (slopes - SLOPE) / SLOPE_SPREAD**2
        by_offset = errors.sum(axis=0) + (offsets - usual) / OFFSET_SPREAD**2
        both, of_slope = (weights * sample).sum(axis=0), (weights * sample**2).sum(axis=0)
        hessians = [
            [of_slope + SLOPE_SPREAD**-2, both],
            [both, weights.sum(axis=0) + OFFSET_SPREAD**-2],
        ]
        gradients = np.column_stack([by_slope, by_offset])[..., None]
        steps = np.linalg.solve(np.transpose(hessians), gradients)[..., 0].T
        steps /= np.maximum(abs(steps).max(axis=0), 1)  # Long steps could go round in a cycle.
        slopes, offsets = slopes - steps[0], offsets - steps[1]
        if abs(steps).max() < 1e-6:
            break
    return np.maximum(slopes, MIN_SLOPE), expit(slopes * scores + offsets)
