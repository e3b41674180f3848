"""From class scores to probabilities, by temperature scaling."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from htla.numerics import Floats, Indices, rms

ROUGH_SLOPE = 1.2  # What the development tasks call for, on average.
SLOPE_SPREAD = 0.5  # Of the prior on the slope's logarithm.
MIN_LABELS = 20  # With fewer, the prior still has much of the say.


class Calibration(NamedTuple):
    held_out: Floats  # Of the scored documents, each by a fit that never saw its label.
    scale: float  # From scores to logits.


def fit_scale(target_scores: Floats, held_out: Floats, codes: Indices) -> float:
    """The factor on the scores whose softmax best tells how often a `held_out` label is right."""
    rough = ROUGH_SLOPE / rms(target_scores - target_scores.mean(axis=0))
    if not len(codes):
        return rough
    is_right = held_out.argmax(axis=1) == codes

    def loss(log_ratio: float) -> float:
        top = probabilities(held_out, rough * np.exp(log_ratio)).max(axis=1).clip(max=1 - 1e-6)
        prior = (log_ratio / SLOPE_SPREAD) ** 2 / 2
        return float(prior - np.log(np.where(is_right, top, 1 - top)).sum())

    return float(rough * np.exp(minimize_scalar(loss, bounds=(-3, 3), method="bounded").x))


def probabilities(scores: Floats, scale: float) -> Floats:
    return np.asarray(softmax(scale * scores, axis=1))
