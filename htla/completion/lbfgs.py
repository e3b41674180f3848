"""Preconditioned L-BFGS. SciPy's takes no preconditioner, and would need many more steps."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import numpy as np
from scipy.linalg import get_blas_funcs

from htla.completion.subspace import Point
from htla.numerics import Floats, dot

MEMORY = 3  # More takes no fewer steps here.
FIRST_RESCALING = 12  # A solve that is still going then has a preconditioner of the wrong scale.

History = deque[tuple[Floats, Floats, float]]  # Steps, their changes of gradient, and the products.


def descend(evaluate: Callable[[Floats], Point], start: Floats) -> Iterator[tuple[Point, float]]:
    """The best point so far and the decrease that its next step should bring, without end."""
    point, history, scale = evaluate(start), History(maxlen=MEMORY), 1.0
    rounding, axpy = 10 * float(np.finfo(start.dtype).eps), get_blas_funcs("axpy", (start,))
    for steps in count(1):
        step = _newton_step(point, history, scale, axpy)
        expected = -dot(step, point.gradient) / 2
        while True:
            yield point, expected
            trial = evaluate(point.x + step)
            if trial.value <= point.value + rounding * abs(point.value):
                break
            step /= 4
        change, point = trial.gradient - point.gradient, trial
        if (curvature := dot(step, change)) > 0:
            history.append((step.ravel(), change.ravel(), curvature))
            if steps >= FIRST_RESCALING:
                scale = curvature / dot(change, point.precondition(change))


def _newton_step(point: Point, history: History, scale: float, axpy: Any) -> Floats:
    """The two-loop recursion."""
    direction, shares = -point.gradient.ravel(), []
    for step, change, curvature in reversed(history):
        shares.append(float(step.dot(direction)) / curvature)
        axpy(change, direction, a=-shares[-1])
    direction = scale * point.precondition(direction.reshape(point.x.shape)).ravel()
    for step, change, curvature in history:
        axpy(step, direction, a=shares.pop() - float(change.dot(direction)) / curvature)
    return direction.reshape(point.x.shape)
