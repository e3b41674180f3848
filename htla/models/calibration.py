"""From class scores to probabilities, by temperature scaling where a document has one label."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit, softmax

from htla.numerics import Floats, Indices, rms

ROUGH_SLOPE = 1.2  # What the development tasks call for, on average.
SLOPE_SPREAD = 0.5  # Of the prior on the slope's logarithm.
MIN_LABELS = 20  # With fewer, the prior still has much of the say.


class Calibration(NamedTuple):
    held_out: Floats  # Of the scored documents, each by a fit that never saw its label.
    thresholds: Floats  # Those of that fit, with a row for each document too.
    scale: float  # From scores with their thresholds to logits.


def fit_scale(target_scores: Floats, held_out: Floats, codes: Indices) -> float:
    """The factor on the scores whose softmax best tells how often a `held_out` label is right."""
    rough = ROUGH_SLOPE / rms(target_scores - target_scores.mean(axis=0))
    if not len(codes):
        return rough
    is_right = held_out.argmax(axis=1) == codes

    def loss(log_ratio: float) -> float:
        top = softmax(rough * np.exp(log_ratio) * held_out, axis=1).max(axis=1).clip(max=1 - 1e-6)
        prior = (log_ratio / SLOPE_SPREAD) ** 2 / 2
        return float(prior - np.log(np.where(is_right, top, 1 - top)).sum())

    return float(rough * np.exp(minimize_scalar(loss, bounds=(-3, 3), method="bounded").x))


def probabilities(logits: Floats, several: bool) -> Floats:
    return np.asarray(expit(logits) if several else softmax(logits, axis=1))
