"""Hyperparameter tuning with no target label, by cross-validation on the pairs.

The held-out pairs' target halves are classified like any target document. A setting scores by
how far those predictions agree with the source halves' class scores.
"""

from dataclasses import replace

import numpy as np

from htla.datasets.classes import classes_in, indicators
from htla.models.methods import Method
from htla.models.methods.interface import Hyperparameters, MethodInput
from htla.models.svm import word_svm_scores

FOLDS = 4
MIN_HELD_OUT = 100  # Once this many pairs have been held out, further folds are skipped.


def tune_on_pairs(method: Method, inputs: MethodInput) -> Hyperparameters:
    """The best setting on the method's grid. Ties, and too few pairs, give the default."""
    matrix = inputs.matrix
    if len(matrix.pairs) < FOLDS or not method.grid:
        return method.default
    source, _ = matrix.halves()
    several, classes = inputs.several, np.array(classes_in(inputs.labels, inputs.several))
    # Scores rather than labels, so that a source half that is in doubt counts for little.
    source_scores = word_svm_scores(source, inputs.labels, several, source, C=0.3)
    if several:  # Most are negative, which would favour giving no class.
        source_scores -= source_scores.mean(axis=0)

    totals, n_held_out = np.zeros(len(method.grid)), 0
    for fold in range(FOLDS):
        held_out = matrix.pairs[fold::FOLDS]
        results = method.fit(replace(inputs, matrix=matrix.hold_out(held_out)), method.grid)
        for index, result in enumerate(results):
            if result.predictions is None:
                totals[index] = -np.inf
            else:
                given = indicators(result.predictions[-len(held_out) :], classes, several)
                totals[index] += source_scores[held_out][given].sum()
        n_held_out += len(held_out)
        if n_held_out >= MIN_HELD_OUT:
            break
    tied = totals[method.grid.index(method.default)] == totals.max()
    return method.default if tied else method.grid[int(totals.argmax())]
