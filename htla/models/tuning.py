"""Choosing a method's setting with no target label.

Some pairs are taken apart, and their target halves are classified like any target document.
A setting scores by how far its answers agree with what the source halves say.
"""

from dataclasses import replace

import numpy as np

from htla.models.interface import Hyperparameters, MethodInput
from htla.models.methods import Method
from htla.models.svm import fit_word_svm

FOLDS = 4
ENOUGH_HELD_OUT = 100  # Once this many pairs have been held out, further folds are skipped.


def tune_on_pairs(method: Method, inputs: MethodInput) -> Hyperparameters:
    """The best setting on the method's grid. Ties, and too few pairs, give the default."""
    matrix = inputs.matrix
    if len(matrix.pairs) < FOLDS or len(method.grid) == 1:
        return method.default
    source, _ = matrix.halves()
    judge = fit_word_svm(source, inputs.labels, C=0.3)
    # A score, not a vote, so that a source half that is in doubt counts for little.
    opinions = judge.decision_function(source)
    if opinions.ndim == 1:
        opinions = np.column_stack([-opinions, opinions])

    totals, scored = np.zeros(len(method.grid)), 0
    for fold in range(FOLDS):
        held = matrix.pairs[fold::FOLDS]
        outcomes = method.fit(replace(inputs, matrix=matrix.hold_out(held)), method.grid)
        for place, (predictions, _) in enumerate(outcomes):
            if predictions is None:
                totals[place] = -np.inf
            else:
                answers = np.searchsorted(judge.classes_, predictions[-len(held) :])
                totals[place] += opinions[held, answers].sum()
        scored += len(held)
        if scored >= ENOUGH_HELD_OUT:
            break
    tied = totals[method.grid.index(method.default)] == totals.max()
    return method.default if tied else method.grid[int(totals.argmax())]
