"""Anderson acceleration of an iteration that converges to a fixed point."""

import numpy as np

from htla.numerics import Floats

MEMORY = 6


class Anderson:
    """Mixes the latest outputs, with the weights under which their steps most nearly cancel."""

    def __init__(self, like: Floats) -> None:
        self._outputs, self._steps = np.empty((2, MEMORY, like.size), like.dtype)
        self._gram = np.empty((MEMORY, MEMORY))
        self.count = 0  # Set it to zero to forget the past.

    def next_input(self, given: Floats, output: Floats) -> tuple[Floats, float]:
        """The mixture, and the squared length of the step from `given` to `output`."""
        slot, known = self.count % MEMORY, min(self.count + 1, MEMORY)
        self.count += 1
        self._outputs[slot], self._steps[slot] = output.ravel(), (output - given).ravel()
        products = self._steps[:known] @ self._steps[slot]
        self._gram[slot, :known] = self._gram[:known, slot] = products
        gram = self._gram[:known, :known]
        ridge = np.diag(1e-5 * gram.diagonal() + 1e-30)  # The steps may be all but parallel.
        weights = np.linalg.solve(gram + ridge, np.ones(known))
        mixed = (weights / weights.sum()).astype(output.dtype) @ self._outputs[:known]
        return mixed.reshape(output.shape), float(products[slot])
