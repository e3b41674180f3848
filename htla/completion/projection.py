"""Equations 7 to 13 of Zhou et al. (2016): the projection, by the concave-convex procedure.

It minimises `h(Z) = ½‖Z − Z₀‖² + w·(within(Z) − between(Z))`. CCCP needs both parts convex, and
`between` is not, even with a linear kernel. Adding `(c/2)‖Z‖²` to both makes them so and leaves
h as it was.
"""

from collections import deque
from collections.abc import Iterator

import numpy as np

from htla.arrays import Floats
from htla.completion.discrepancy import Discrepancy

TOLERANCE = 0.1  # As a share of the whole move. The next projection makes up for the rest.
MAX_STEPS = 50


def project(rows: Floats, discrepancy: Discrepancy, weight: float) -> Floats:
    return deque(cccp_steps(rows, discrepancy, weight), maxlen=1)[0] if weight else rows


def cccp_steps(
    rows: Floats, discrepancy: Discrepancy, weight: float, tolerance: float = TOLERANCE
) -> Iterator[Floats]:
    """Each iterate of equation 13. None has a higher h than the one before."""
    convexifier = weight * discrepancy.curvature

    def settled(move: Floats) -> bool:
        # What is left to go is at most about 2c times the last move.
        left = 2 * convexifier * np.linalg.norm(move)
        return bool(left <= tolerance * np.linalg.norm(current - rows))

    current = rows
    for _ in range(MAX_STEPS):
        anchor = current
        tangent = weight * discrepancy.between(anchor).gradient + convexifier * anchor
        for _ in range(MAX_STEPS):
            slope = weight * discrepancy.within(current).gradient + convexifier * current
            move = (rows - current + tangent - slope) / (1 + 2 * convexifier)
            current = current + move
            if settled(move):
                break
        yield current
        if settled(current - anchor):
            return
