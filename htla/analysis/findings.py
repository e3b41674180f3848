"""A finished run of the strategies: what a summary, a budget, the slides and a report draw on."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from htla.active.strategies import BASELINE
from htla.analysis.intervals import gain, learning_curves
from htla.analysis.savings import Saving, savings_by_strategy
from htla.experiments.agenda import Agenda, Job
from htla.experiments.engine.cache import Cache
from htla.experiments.splits import provenance
from htla.experiments.study import FIELDS
from htla.io.records import plain_records, to_frame

_COMPARISON = [
    "strategy", "round", "gain", "gain_low", "gain_high",
    "saved", "saved_low", "saved_high", "saved_bound",
]  # fmt: skip


@dataclass(frozen=True)
class RunResult:
    extended: pd.DataFrame  # The records, with the further rounds of random that savings need.
    rounds: int  # As planned. The pool may have run out sooner.
    references: dict[str, float]

    @classmethod
    def of(cls, agenda: Agenda) -> "RunResult":
        """Random is cut where the savings are settled, however far the study has run it."""
        records = agenda.study.records(agenda.strategies, agenda.seeds)
        records = records[(records["round"] <= agenda.round) | (records["strategy"] == BASELINE)]
        whole = cls(records, agenda.round, agenda.reference_lines())
        needs = [
            np.fmax(saved.ratio, saved.high) * saved.pairs / agenda.study.k
            for round_ in range(1, whole.last_round + 1)
            for saved in whole.savings(round_).values()
        ]
        last = np.ceil(max([agenda.round, *needs]))
        return replace(whole, extended=records[records["round"] <= last].reset_index(drop=True))

    @property
    def records(self) -> pd.DataFrame:
        return self.extended[self.extended["round"] <= self.rounds].reset_index(drop=True)

    @property
    def last_round(self) -> int:
        return int(max(self.records["round"], default=0))

    @property
    def strategies(self) -> list[str]:
        return list(self.extended["strategy"].unique())

    def savings(self, round_: int) -> dict[str, Saving]:
        return savings_by_strategy(self.extended, round_)

    def summary(self) -> pd.DataFrame:
        """For each strategy and round: its mean, its gain and its saving."""
        rows = [
            _comparison(self.records, name, round_, saved)
            for round_ in range(1, self.last_round + 1)
            for name, saved in self.savings(round_).items()
        ]
        return learning_curves(self.records).merge(
            pd.DataFrame(rows, columns=_COMPARISON), how="left"
        )


def _comparison(records: pd.DataFrame, name: str, round_: int, saved: Saving) -> tuple[object, ...]:
    gained = gain(records, name, round_)
    ratio, low = np.minimum([saved.ratio, saved.low], saved.explored)
    high = saved.high if math.isfinite(saved.high) else np.nan
    bound = "at least" if math.isinf(saved.ratio) else "at most" if saved.at_most else None
    return name, round_, gained.mean, gained.low, gained.high, ratio, low, high, bound


def jobs(agenda: Agenda) -> Iterator[Job]:
    """All that `RunResult.of` needs."""
    yield from agenda.round_jobs()
    yield from agenda.reference_jobs()
    for round_ in agenda.records()["round"].unique():
        yield from replace(agenda, round=round_).saving_jobs()


def recall(agenda: Agenda, cache: Cache) -> RunResult | None:
    if not (stored := cache.get(_key(agenda))):
        return None
    records, references = stored
    about = provenance(agenda.study.splits.corpus)
    return RunResult(to_frame(records, FIELDS).assign(**about), agenda.round, references)


def keep(agenda: Agenda, cache: Cache | None) -> RunResult:
    """Once its jobs are done."""
    found = RunResult.of(agenda)
    if cache:
        cache.put(_key(agenda), [plain_records(found.extended), found.references])
    return found


def _key(agenda: Agenda) -> str:
    study = agenda.study
    plan = agenda.strategies, agenda.seeds, agenda.round, study.k
    return f"{study.splits.corpus.content.key} {plan} {study.parameters}"
