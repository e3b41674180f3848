"""One round on a small corpus, with everything that the real code computed on the way.

The oracle and the target labels are read here only to be shown, after the loop has run.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from htla import corpora
from htla.arrays import Floats
from htla.completion.solution import Completion, Hook, Rows
from htla.completion.solvers import complete
from htla.completion.steps import Problem, Terms
from htla.corpora.corpus import content_of
from htla.errors import InputError
from htla.loop import Loop
from htla.selection import BASELINE, STRATEGIES
from htla.settings import Learner, Parameters
from htla.studies.readings import counted
from htla.studies.splits import Splits
from htla.teaching.lesson import DATA

K, ROUNDS, SEED = 10, 5, 0
YOU = "you"
SHOWN_WORDS = 30  # Of each language, in pictures of the matrix.
MOST_FRAMES = 30

Batches = Sequence[Sequence[str]]


@cache
def small_splits() -> Splits:
    """Every fourth document of the simulator's first sample."""
    whole = corpora.load(DATA)
    return Splits(replace(whole, content=content_of(whole.content.split(SEED)[::4])))


def loops(parameters: Parameters, buyer: str, rounds: int, picks: Batches = ()) -> list[Loop]:
    """Before any purchase, and after each round. `picks` are the batches that a visitor chose."""
    groundwork, oracle, _ = small_splits()[SEED]
    chain = [Loop(groundwork, Learner.paper(parameters), SEED)]
    for round_ in range(rounds):
        loop = chain[-1]
        ids = picks[round_] if buyer == YOU else loop.propose(buyer, K).ids
        if unknown := set(ids) - {groundwork.task.ids[row] for row in loop.candidates()}:
            raise InputError(f"Document {min(unknown)} is not awaiting translation.")
        chain.append(loop.receive(oracle.translate(ids)))
    return chain


def accuracy_of(loop: Loop) -> float | None:
    return (
        small_splits()[SEED].scorer.accuracy(loop.model.predict_targets()) if loop.model else None
    )


def own_reading(own: pd.DataFrame, records: pd.DataFrame) -> str:
    """A visitor's latest accuracy, among random draws of as many pairs or the next number up."""
    if own.empty:
        return "Your line will appear here."
    pairs, accuracy = own.iloc[-1]
    random = records[(records["strategy"] == BASELINE) & (records["pairs"] >= pairs)]
    draws = random[random["pairs"] == random["pairs"].min()].dropna(subset="accuracy")
    reading = f"With {counted(pairs, 'pair')} you label {accuracy:.1%} correctly."
    if draws.empty:
        return reading
    return (
        f"{reading} That beats {(draws['accuracy'] < accuracy).sum()} of {len(draws)} random draws "
        f"of {draws['pairs'].min()}, which run from {draws['accuracy'].min():.1%} to "
        f"{draws['accuracy'].max():.1%}. One try can be luck."
    )


class Frame(NamedTuple):
    """The completion after some sweeps."""

    sweep: int
    terms: Terms
    singular_values: Floats
    picture: Floats


class Anatomy:
    """The last round of a chain of loops. Its fit is repeated, from the same start, and watched."""

    def __init__(self, chain: Sequence[Loop]) -> None:
        before, self.loop = chain[-2:]
        self.round, self.groundwork = len(chain) - 1, self.loop.groundwork
        self.task = self.groundwork.task
        self.matrix = self.groundwork.matrix(self.loop.translations)
        self._known: Floats = sparse.csr_array(self.matrix.values).toarray()
        self.vocabulary = np.array(self.groundwork.vocabulary(self.loop.translations))
        self.parameters = self.groundwork.resolved(self.loop.parameters)
        self._start = before.warm_start

        factors: list[tuple[Floats, Floats]] = []
        self.completion = self._solve(self.parameters, lambda a, b: factors.append((a, b)))
        self.frames = self._frames([*factors, (self.completion.a, self.completion.b)])

    @cached_property
    def documents(self) -> pd.DataFrame:
        """A row for each row of the matrix, with all that the learner does not see as well."""
        rows = small_splits().corpus.content.split(SEED)
        found = pd.DataFrame(
            [row for row in rows if row.source] + [row for row in rows if not row.source]
        )
        roles = np.select(
            [found["source"] == "", found["label"] != ""], ["target", "labelled"], "pool"
        )
        return found.assign(role=np.where(found.index.isin(self.matrix.pairs), "pair", roles))

    @cached_property
    def shown_rows(self) -> pd.DataFrame:
        """In blocks, and by topic where they have one."""
        block = self.documents["role"].map(["labelled", "pool", "pair", "target"].index)
        return self.documents.assign(block=block).sort_values(["block", "label"])

    @cached_property
    def shown_columns(self) -> list[int]:
        """In each language, the words that lean most to one topic, topic by topic."""
        columns, weights = [], pd.DataFrame(self._known)
        halves = np.split(weights.columns.to_numpy(), [self.matrix.source_columns])
        for role, half in zip(("labelled", "target"), halves, strict=True):
            topics = self.documents["label"][self.documents["role"] == role]
            means = weights.loc[topics.index, half].groupby(topics).mean()
            words = pd.DataFrame(
                {"topic": means.idxmax(), "lean": means.max() - 2 * means.median()}
            )
            columns += [
                *words.nlargest(SHOWN_WORDS, "lean").sort_values("topic", kind="stable").index
            ]
        return columns

    def known_picture(self) -> Floats:
        """M, with NaN in the missing halves."""
        columns = np.array(self.shown_columns)
        known = np.where(self.matrix.mask(columns), self._known[:, columns], np.nan)
        return np.asarray(known[self.shown_rows.index])

    @cached_property
    def spectrum(self) -> Floats:
        """M's singular values, with the missing halves at zero."""
        return np.asarray(np.linalg.svd(self._known, compute_uv=False)[: self.parameters.rank])

    @cached_property
    def with_and_without_matching(self) -> tuple[Completion, Completion]:
        other = self._solve(
            replace(self.parameters, lam=0 if self.parameters.lam else Parameters.lam)
        )
        return (self.completion, other) if self.parameters.lam else (other, self.completion)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """For the next batch: each strategy's opening score for each document, and its picks."""
        query, frames = self.loop.query(K), []
        for name, strategy in STRATEGIES.items():
            picks = strategy.select(query)
            order = pd.Series(range(1, len(picks.rows) + 1), picks.rows)
            own = self.documents.loc[query.candidates, ["id", "source"]]
            frames.append(own.assign(strategy=name, score=picks.opening, pick=order))
        return pd.concat(frames, ignore_index=True)

    def results(self) -> pd.DataFrame:
        """The target documents with their predictions. There must be a model."""
        assert self.loop.model
        targets = self.documents[self.documents["role"] == "target"]
        return targets.assign(predicted=self.loop.model.predict_targets())

    def _solve(self, parameters: Parameters, on_step: Hook = None) -> Completion:
        return complete(self.matrix, parameters, SEED, self._start, on_step)

    def _frames(self, factors: list[tuple[Floats, Floats]]) -> list[Frame]:
        problem: Problem = self.completion.problem
        # Most happens in the first sweeps, so a long solve is thinned towards its end.
        sweeps = np.geomspace(1, len(factors), MOST_FRAMES).round().astype(int) - 1
        frames = []
        for sweep in range(len(factors)) if len(factors) <= MOST_FRAMES else np.unique(sweeps):
            a, b = factors[sweep]
            rows, picture = Rows.of(a, b), a[self.shown_rows.index] @ b[self.shown_columns].T
            frames.append(Frame(int(sweep), problem.terms(a, b, *rows), rows.values, picture))
        return frames
