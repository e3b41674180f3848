"""From a matrix and the user's parameters to a completion: either solver, either form of MMD."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from htla.completion import factored, ssgd
from htla.completion.matrix import BlockMatrix
from htla.completion.objective import Problem
from htla.completion.solution import Completion, LeftSVD, StepCallback
from htla.config import CompletionConfig
from htla.errors import InputError
from htla.numerics import Stream, median_width, seeded_rng

LARGEST_LAM = CompletionConfig.options()["lam"].high
SLACK = 0.02  # How far below its bound the MMD² may end.
MAX_SEARCH_STEPS = 30


def complete(
    matrix: BlockMatrix,
    parameters: CompletionConfig,
    seed: int,
    start: LeftSVD | None = None,
    on_step: StepCallback = None,
) -> Completion:
    """γ must be a number by now. Algorithm 2 has its own start, so `ssgd` ignores `start`."""
    assert parameters.gamma is not None
    problem = Problem(matrix, parameters.gamma, parameters.mu, width=_width(matrix, parameters))

    def solve(lam: float) -> Completion:
        penalised, rank = replace(problem, lam=lam), parameters.rank
        if parameters.solver == "factored":
            return factored.solve(penalised, rank, start, on_step=on_step)
        schedule = ssgd.Schedule(parameters.passes, parameters.step)
        rng = seeded_rng(seed, Stream.PROBING)
        return ssgd.solve(penalised, rank, schedule, rng, parameters.nonnegative, on_step)

    bound = parameters.mmd_bound
    return solve(parameters.lam) if bound is None else within_bound(solve, bound)


def _width(matrix: BlockMatrix, parameters: CompletionConfig) -> float | None:
    """Fixed before the solve, so that F is one function throughout."""
    if (parameters.solver, parameters.kernel) != ("ssgd", "rbf"):
        return None
    first = ssgd.rank_approximation(matrix.values, parameters.rank)
    return parameters.width or median_width(first.latent)


def within_bound(solve: Callable[[float], Completion], bound: float) -> Completion:
    """Equation 5: the solution at the smallest λ whose MMD² is at most `bound`."""
    solved = cache(solve)
    if solved(0).mmd <= bound:
        return solved(0)
    low, high = 0.0, 1.0
    while solved(high).mmd > bound:
        if high >= LARGEST_LAM:
            raise InputError(
                f"No λ up to {LARGEST_LAM:,} brings the MMD² down to {bound:g}: "
                f"it stops at {solved(high).mmd:.3g}. Raise the bound."
            )
        low, high = high, 10 * high

    for _ in range(MAX_SEARCH_STEPS):
        if solved(high).mmd >= (1 - SLACK) * bound:
            break
        # 1/MMD is close to linear in λ. The clip keeps the bracket shrinking where it is not.
        ends = solved(low).mmd, (1 - SLACK / 2) * bound, solved(high).mmd
        first, wanted, last = (1 / math.sqrt(max(mmd, 1e-300)) for mmd in ends)
        middle = low + (high - low) * min(max((wanted - first) / (last - first), 0.05), 0.95)
        low, high = (middle, high) if solved(middle).mmd > bound else (low, middle)
    return solved(high)
