"""The entry point of the completion: either solver, with the MMD as a penalty or a bound."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from htla.completion import factored, ssgd
from htla.completion.matrix import BlockMatrix
from htla.completion.objective import Problem
from htla.completion.solution import Completion, StepCallback
from htla.errors import InputError
from htla.numerics import Stream, median_width, seeded_rng
from htla.settings import CompletionConfig

MAX_LAM = CompletionConfig.settings()["lam"].high
BOUND_TOLERANCE = 0.02  # How far below its bound the MMD² may end.
MAX_SEARCH_STEPS = 30


def complete(
    matrix: BlockMatrix, config: CompletionConfig, seed: int, on_step: StepCallback = None
) -> Completion:
    """Complete the matrix. γ must be resolved. Only `ssgd` uses the seed."""
    assert config.gamma is not None
    problem = Problem(matrix, config.gamma, config.mu, kernel_width=_kernel_width(matrix, config))

    def solve(lam: float) -> Completion:
        penalized = replace(problem, lam=lam)
        if config.solver == "factored":
            return factored.solve(penalized, config.rank, on_step=on_step)
        return ssgd.solve(penalized, config, seeded_rng(seed, Stream.PROBING), on_step)

    bound = config.mmd_bound
    return solve(config.lam) if bound is None else solve_with_mmd_bound(solve, bound)


def _kernel_width(matrix: BlockMatrix, config: CompletionConfig) -> float | None:
    """The RBF width, fixed before the solve so that F is one function throughout."""
    if (config.solver, config.kernel) != ("ssgd", "rbf"):
        return None
    initial = ssgd.rank_approximation(matrix.values, config.rank)
    return config.width or median_width(initial.latent)


def solve_with_mmd_bound(solve: Callable[[float], Completion], bound: float) -> Completion:
    """Equation 5: the solution at the smallest λ whose MMD² is at most `bound`."""
    solved = cache(solve)
    if solved(0).mmd <= bound:
        return solved(0)
    low, high = 0.0, 1.0
    while solved(high).mmd > bound:
        if high >= MAX_LAM:
            raise InputError(
                f"No λ up to {MAX_LAM:,} brings the MMD² down to {bound:g}: "
                f"it stops at {solved(high).mmd:.3g}. Raise the bound."
            )
        low, high = high, 10 * high

    for _ in range(MAX_SEARCH_STEPS):
        if solved(high).mmd >= (1 - BOUND_TOLERANCE) * bound:
            break
        # 1/MMD is close to linear in λ. The clip keeps the bracket shrinking where it is not.
        mmds = solved(low).mmd, (1 - BOUND_TOLERANCE / 2) * bound, solved(high).mmd
        at_low, goal, at_high = (1 / math.sqrt(max(mmd, 1e-300)) for mmd in mmds)
        middle = low + (high - low) * min(max((goal - at_low) / (at_high - at_low), 0.05), 0.95)
        low, high = (middle, high) if solved(middle).mmd > bound else (low, middle)
    return solved(high)
