"""Hyperparameter tuning with no target label, by cross-validation on the pairs.

The held-out pairs' target halves are classified like any target document. A setting scores by
how far those predictions agree with the source halves' class scores.
"""

from dataclasses import replace

import numpy as np

from htla.models.methods import Method
from htla.models.methods.interface import Hyperparameters, MethodInput
from htla.models.svm import class_scores, fit_word_svm

FOLDS = 4
MIN_HELD_OUT = 100  # Once this many pairs have been held out, further folds are skipped.


def tune_on_pairs(method: Method, inputs: MethodInput) -> Hyperparameters:
    """The best setting on the method's grid. Ties, and too few pairs, give the default."""
    matrix = inputs.matrix
    if len(matrix.pairs) < FOLDS or not method.grid:
        return method.default
    source, _ = matrix.halves()
    source_svm = fit_word_svm(source, inputs.labels, C=0.3)
    # Scores rather than labels, so that a source half that is in doubt counts for little.
    source_scores = class_scores(source_svm, source)

    totals, n_held_out = np.zeros(len(method.grid)), 0
    for fold in range(FOLDS):
        held_out = matrix.pairs[fold::FOLDS]
        results = method.fit(replace(inputs, matrix=matrix.hold_out(held_out)), method.grid)
        for index, result in enumerate(results):
            if result.predictions is None:
                totals[index] = -np.inf
            else:
                classes = np.searchsorted(source_svm.classes_, result.predictions[-len(held_out) :])
                totals[index] += source_scores[held_out, classes].sum()
        n_held_out += len(held_out)
        if n_held_out >= MIN_HELD_OUT:
            break
    tied = totals[method.grid.index(method.default)] == totals.max()
    return method.default if tied else method.grid[int(totals.argmax())]
