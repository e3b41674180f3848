"""What is still to compute for a view of a study, the most wanted first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import pandas as pd

from htla.active.strategies import BASELINE
from htla.analysis.savings import Saving, savings_by_strategy
from htla.completion.solution import StepCallback
from htla.experiments.study import Study

Job = Callable[[StepCallback], None]


@dataclass(frozen=True)
class Agenda:
    """These strategies and seeds of a study, as far as this round."""

    study: Study
    strategies: tuple[str, ...]
    seeds: range
    round: int

    def records(self) -> pd.DataFrame:
        return self.study.records(self.strategies, self.seeds, self.round)

    def savings(self) -> dict[str, Saving]:
        """By active strategy, from as many rounds of random as there are so far."""
        return savings_by_strategy(self.study.records(self.strategies, self.seeds), self.round)

    def reference_lines(self) -> dict[str, float]:
        """Mean accuracies to draw across the chart, by their captions."""
        known = self.study.references
        found = pd.DataFrame([known[seed] for seed in self.seeds if seed in known], dtype=float)
        if found.empty:
            return {}
        stalled = "" if found["converged"].all() else " (not converged)"
        lines = {
            "Always the commonest class": found["majority"].mean(),
            f"Whole pool translated{stalled}": found["whole_pool"].mean(),
        }
        return {caption: height for caption, height in lines.items() if pd.notna(height)}

    def seeds_ready(self) -> int:
        return sum(
            all(self.study.has(name, seed, self.round) for name in self.strategies)
            for seed in self.seeds
        )

    def round_jobs(self) -> Iterator[Job]:
        """Seed by seed, so that one whole set of curves is ready early."""
        for seed in self.seeds:
            for round_ in range(1, self.round + 1):
                for name in self.strategies:
                    if not self.study.has(name, seed, round_):
                        yield partial(self.study.reach, name, seed, round_)

    def reference_jobs(self) -> Iterator[Job]:
        for seed in self.seeds:
            if seed not in self.study.references:
                yield partial(self.study.measure_reference, seed)

    def saving_jobs(self) -> Iterator[Job]:
        """Extend random until every saving and its interval are known, or the pool is empty."""
        study = self.study
        while not all(each.settled for each in self.savings().values()):
            done = {seed: len(study.rounds(BASELINE, seed)) for seed in self.seeds}
            open_ = [seed for seed in done if not study.has(BASELINE, seed, done[seed] + 1)]
            if not open_:
                return
            round_ = min(done[seed] for seed in open_) + 1
            for seed in open_:
                yield partial(study.reach, BASELINE, seed, round_)
