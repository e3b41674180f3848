"""The factored solver, for `X = A Bᵀ`. Its result depends on the problem and the rank cap alone.

It rests on `‖X‖_* = min ½(‖A‖² + ‖B‖²)`, and reaches the convex optimum whenever the rank cap
is at least that optimum's rank. See docs/method.md.
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from htla.completion import l1_solver, lbfgs
from htla.completion.objective import Problem
from htla.completion.solution import Completion, Factors, StepCallback
from htla.completion.sparsity import l1_norm
from htla.completion.subspace import Subspace
from htla.settings import CompletionConfig

SPARE_VECTORS = 20  # A spectrum has this many more than the rank cap.
# A solution has about this share of the languages' own factors, and one more for so many pairs.
LINKED_SHARE, PAIRS_PER_FACTOR = 0.8, 10
SMALL_CORPUS = 1_000  # Documents. In a larger one, F is flatter along what the pairs decide.
FEW_COLUMNS = 40  # With fewer, one weak factor can decide the labels.
CAPPED_FLATNESS = 20  # At the rank cap, the L1 term slowly changes which factors are shared.
# Single precision is enough up to this condition of a step's systems, and this tolerance.
MAX_SINGLE_CONDITION, MIN_SINGLE_TOLERANCE = 1e3, 1e-7
MAX_SINGLE_FALL = 100  # Of ‖M‖₂ over γ. Beyond it F is so far below F(0) that rounding shows.


@dataclass(frozen=True)
class StoppingCriteria:
    tolerance: float = 1e-6  # On the share of F(0) that a step within the subspace would gain.
    per_pair: float = 1e-3  # On what a step out of it gains, for each of 15 to 70 pairs.
    always_check: bool = False  # Try that step even where the subspace should be sufficient.
    l1_tolerance: float = 2e-5  # On the share of F(0) that a pass over X gains.
    smoothing: float = 1e-4  # On the share of F that smoothing the L1 term may cost.
    max_steps: int = 1_000


DEFAULT_STOPPING = StoppingCriteria()


def spectrum_size(rank: int = CompletionConfig.rank) -> int:
    """How many singular vectors of each language a solve with this rank cap may use."""
    return max(rank, CompletionConfig.rank) + SPARE_VECTORS


def solve(
    problem: Problem,
    rank: int,
    stopping: StoppingCriteria = DEFAULT_STOPPING,
    on_step: StepCallback = None,
) -> Completion:
    """Minimise F over the matrices of at most this rank."""
    matrix = problem.matrix
    spectra = [half.spectrum(spectrum_size(rank)) for half in (matrix.source, matrix.target)]
    top = max(float(spectrum.values.max(initial=0)) for spectrum in spectra)
    limit = problem.gamma * min(MAX_SINGLE_CONDITION / (1 + problem.lam), MAX_SINGLE_FALL)
    is_single = top < limit and stopping.tolerance >= MIN_SINGLE_TOLERANCE
    working = replace(problem, matrix=matrix.in_single_precision()) if is_single else problem
    subspace = Subspace.first(working, spectra)

    # A column that is left over shows that more would not help, and fewer are quicker.
    own, pairs = subspace.own_rank(), len(matrix.pairs)
    expected = max(own - pairs, LINKED_SHARE * own + pairs / PAIRS_PER_FACTOR)
    columns = 8 * int(expected // 8 + 1)  # BLAS is quickest on multiples of eight.
    while True:
        columns = min(columns, rank)
        x, value, converged = _minimize_smooth_terms(subspace, columns, stopping, on_step)
        if problem.mu and value < 0:
            x, value, converged = _add_l1_term(working, x, rank, stopping, on_step)
        if columns == rank or len(x.themes) < columns:
            value += problem.gamma * (x.values.sum() - x.gram.trace() / 2) - problem.penalty(x.a)
            return Completion.of(problem, x, problem.at_zero + float(value), bool(converged))
        columns *= 2


Result = tuple[Factors, float, bool]  # With the value there, and whether it converged.


def _minimize_smooth_terms(
    subspace: Subspace, columns: int, stopping: StoppingCriteria, on_step: StepCallback
) -> Result:
    """Solve within the subspace, and widen it until a step out of it gains next to nothing."""
    problem, x, steps = subspace.problem, subspace.start(columns), 0
    flatness = max(len(problem.matrix.contrast) / SMALL_CORPUS, FEW_COLUMNS / columns, 1)
    tolerance = stopping.tolerance * problem.at_zero / flatness**2
    while True:
        for point, expected in lbfgs.descend(subspace.evaluate, x):
            if on_step:
                on_step(partial(subspace.factors, point))
            if (steps := steps + 1) >= stopping.max_steps or expected <= tolerance:
                break
        factors, converged = subspace.factors(point), steps < stopping.max_steps
        if not converged or (subspace.is_sufficient and not stopping.always_check):
            break
        _, value = problem.column_step(factors.a)
        if point.value - value <= stopping.per_pair * np.clip(len(problem.matrix.pairs), 15, 70):
            break
        wider, x = subspace.extended(factors.a, point.x)
        if len(x) == len(point.x):  # What is left is rounding.
            break
        subspace = wider
    return factors, point.value, converged


def _add_l1_term(
    problem: Problem, start: Factors, rank: int, stopping: StoppingCriteria, on_step: StepCallback
) -> Result:
    flatness = CAPPED_FLATNESS if len(start.themes) == rank else 1
    iterates = l1_solver.descend(problem, start.a, start.b, stopping.smoothing)
    for iterate in islice(iterates, stopping.max_steps):
        if on_step:
            on_step(partial(Factors.of, iterate.a, iterate.b))
        if converged := iterate.progress <= stopping.l1_tolerance * problem.at_zero / flatness:
            break
    a, b = l1_solver.settled_rows(problem, iterate), iterate.b
    return Factors.of(a, b), problem.smooth_value(a, b) + problem.mu * l1_norm(a, b), converged
