"""The run that measures a saving: the strategies' rounds, and random for as long as it needs."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from htla.active.strategies import BASELINE
from htla.analysis.curves import Curves
from htla.compute.experiment import Request
from htla.experiments.active_run import ActiveRun, ReferenceJob

# Words and labels cost less than random's first round, so that is run with these fewer too.
LEAD_IN = 0, 1, 2, 3, 5, 7, 10, 14, 20, 30, 50, 70, 100, 140


class SavingRun(ActiveRun):
    """The rounds, the reference lines, and as many more rounds of random as the savings need."""

    def _first_requests(self) -> Iterable[Request]:
        yield from super()._first_requests()
        self._random_rounds, self._final = self._rounds, dict[str, Curves]()
        is_fixed = self.splits.corpus.content.fixed and not (
            self.config.labels or self.sells_labels
        )
        seeds = self.plan.seed_range[: 1 if is_fixed else None]
        self._references = [ReferenceJob(seed, self._unpriced, self.sells_labels) for seed in seeds]
        yield from (Request(job, {}, (math.inf,)) for job in self._references)
        if (self.lexicon or self.sells_labels) and BASELINE in self.strategies:
            sizes = [size for size in LEAD_IN if size < self.plan.k]
            for seed, (place, size) in product(self.plan.seed_range, enumerate(reversed(sizes))):
                job = replace(self.job(BASELINE, seed, 1), k=size)
                yield Request(job, self._tags | {"round": -place}, (seed, math.inf))

    def follow_up(self) -> Iterable[Request]:
        """One more round of random, until every saving is settled or every pool is empty."""
        content = self.splits.corpus.content
        metrics = {content.metric} if content.several else {content.metric, "accuracy"}
        if all(_is_settled(Curves(self.records(), self.plan.rounds, each)) for each in metrics):
            return ()
        latest = [self.job(BASELINE, seed, self._random_rounds) for seed in self.plan.seed_range]
        if all(self.results[job].final for job in latest):
            return ()
        self._random_rounds += 1
        return [Request(replace(job, round=self._random_rounds), self._tags) for job in latest]

    def curves(self, metric: str | None = None) -> Curves:
        """The result so far. Every page draws from the final one, so that is built once."""
        metric = metric or self.splits.corpus.content.metric
        kept = self._final if self.complete else {}
        if metric not in kept:
            kept[metric] = Curves(self.records(), self.plan.rounds, metric, self._levels(metric))
        return kept[metric]

    def _levels(self, metric: str) -> dict[str, float]:
        details = [self.results[job].details for job in self._references if job in self.results]
        if not details:
            return {}
        references = pd.json_normalize(details).astype(float)
        noun = "label" if self.splits.corpus.content.several else "class"
        caveat = "" if references["converged"].all() else " (not converged)"
        lines = {
            f"Always the commonest {noun}": references[f"majority.{metric}"].mean(),
            f"Whole pool translated{caveat}": references[f"whole_pool.{metric}"].mean(),
        }
        return {caption: height for caption, height in lines.items() if pd.notna(height)}


def _is_settled(curves: Curves) -> bool:
    rounds = range(curves.last_round, 0, -1)
    savings = (saving for round_ in rounds for saving in curves.savings(round_).values())
    return all(saving.multiple.settled for saving in savings) and not _is_outspent(curves)


def _is_outspent(curves: Curves) -> bool:
    """Whether a gain at the same cost still lacks its point of random."""
    if not (curves.by_cost and BASELINE in curves.tables):
        return False
    amounts = {name: table[curves.amount] for name, table in curves.tables.items()}
    highest = {name: np.fmax.reduce(each, axis=1) for name, each in amounts.items()}
    return any((own > highest[BASELINE]).any() for own in highest.values())
