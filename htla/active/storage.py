"""A learner's fits as bytes. They are plain arrays, so reading them runs no code."""

import io
import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from htla.completion.solution import CompletionSummary, Factors
from htla.models.training import Completed


def dump(fit: Iterable[Any] | None) -> bytes:
    """The bytes of a `Completed`, of a named tuple of arrays and numbers, or of None."""
    if isinstance(fit, Completed):
        assert fit.factors
        fit = json.dumps(fit.summary), fit.factors.a, fit.factors.b, fit.factors.gram
    np.savez(file := io.BytesIO(), *fit or ())
    return file.getvalue()


def load(kind: type, content: bytes) -> Any:
    with np.load(io.BytesIO(content)) as arrays:
        values = [array if array.ndim else array.item() for array in arrays.values()]
    if kind is Completed:
        return Completed(CompletionSummary(*json.loads(values[0])), Factors.of(*values[1:]))
    return kind(*values) if values else None
