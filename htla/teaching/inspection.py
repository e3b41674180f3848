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
from sklearn.preprocessing import normalize

from htla import datasets
from htla.active.learner import ActiveLearner
from htla.active.strategies import BASELINE, STRATEGIES
from htla.completion.objective import ObjectiveTerms, Problem
from htla.completion.solution import Completion, LeftSVD, StepCallback
from htla.completion.solvers import complete
from htla.config import CompletionConfig, LearnerConfig
from htla.datasets.corpus import content_of
from htla.errors import InputError
from htla.experiments.splits import Splits
from htla.features import text
from htla.io.records import counted
from htla.models.svm import LatentSVM
from htla.numerics import Floats
from htla.teaching.lesson import DATA

K, ROUNDS, SEED = 10, 5, 0
YOU = "you"
SHOWN_WORDS = 30  # Of each language, in pictures of the matrix.
MAX_SNAPSHOTS = 30

Batches = Sequence[Sequence[str]]

TOP_WORDS = 10


@cache
def small_splits() -> Splits:
    """Every fourth document of the simulator's first sample."""
    whole = datasets.load(DATA)
    return Splits(replace(whole, content=content_of(whole.content.split(SEED)[::4])))


def run_rounds(
    parameters: CompletionConfig, buyer: str, rounds: int, picks: Batches = ()
) -> list[ActiveLearner]:
    """Before any purchase, and after each round. `picks` are the batches that a visitor chose."""
    featurized, oracle, _ = small_splits()[SEED]
    chain = [ActiveLearner(featurized, LearnerConfig.paper(parameters), SEED)]
    for round_ in range(rounds):
        learner = chain[-1]
        ids = picks[round_] if buyer == YOU else learner.propose(buyer, K).ids
        if unknown := set(ids) - {featurized.task.ids[row] for row in learner.candidates()}:
            raise InputError(f"Document {min(unknown)} is not awaiting translation.")
        chain.append(learner.receive(oracle.translate(ids)))
    return chain


def accuracy_of(learner: ActiveLearner) -> float | None:
    return (
        small_splits()[SEED].scorer.accuracy(learner.model.predict_targets())
        if learner.model
        else None
    )


def manual_summary(own: pd.DataFrame, records: pd.DataFrame) -> str:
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


class Snapshot(NamedTuple):
    """The completion after some sweeps."""

    sweep: int
    terms: ObjectiveTerms
    singular_values: Floats
    picture: Floats


class RoundInspection:
    """The last round of a chain of loops. Its fit is repeated, from the same start, and watched."""

    def __init__(self, chain: Sequence[ActiveLearner]) -> None:
        before, self.learner = chain[-2:]
        self.round, self.featurized = len(chain) - 1, self.learner.featurized
        self.task = self.featurized.task
        self.matrix = self.featurized.matrix(self.learner.translations)
        self._known: Floats = sparse.csr_array(self.matrix.values).toarray()
        self.vocabulary = np.array(self.featurized.vocabulary(self.learner.translations))
        self.parameters = self.featurized.resolve(self.learner.parameters)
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
            replace(self.parameters, lam=0 if self.parameters.lam else CompletionConfig.lam)
        )
        return (self.completion, other) if self.parameters.lam else (other, self.completion)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """For the next batch: each strategy's opening score for each document, and its picks."""
        query, frames = self.learner.query(K), []
        for name, strategy in STRATEGIES.items():
            picks = strategy.select(query)
            order = pd.Series(range(1, len(picks.rows) + 1), picks.rows)
            own = self.documents.loc[query.candidates, ["id", "source"]]
            frames.append(own.assign(strategy=name, score=picks.opening, pick=order))
        return pd.concat(frames, ignore_index=True)

    def results(self) -> pd.DataFrame:
        """The target documents with their predictions. There must be a model."""
        assert self.learner.model
        targets = self.documents[self.documents["role"] == "target"]
        return targets.assign(predicted=self.learner.model.predict_targets())

    def _solve(self, parameters: CompletionConfig, on_step: StepCallback = None) -> Completion:
        return complete(self.matrix, parameters, SEED, self._start, on_step)

    def _frames(self, factors: list[tuple[Floats, Floats]]) -> list[Snapshot]:
        problem: Problem = self.completion.problem
        # Most happens in the first sweeps, so a long solve is thinned towards its end.
        sweeps = np.geomspace(1, len(factors), MAX_SNAPSHOTS).round().astype(int) - 1
        frames = []
        for sweep in range(len(factors)) if len(factors) <= MAX_SNAPSHOTS else np.unique(sweeps):
            a, b = factors[sweep]
            rows, picture = LeftSVD.of(a, b), a[self.shown_rows.index] @ b[self.shown_columns].T
            frames.append(Snapshot(int(sweep), problem.terms(a, b, *rows), rows.values, picture))
        return frames


class ImputedWords(NamedTuple):
    words: pd.DataFrame  # word, weight, and whether it is `found` in the true translation.
    by_chance: float  # How many of them another pool document's translation has, on average.


def imputed_words(anatomy: RoundInspection, row: int) -> ImputedWords:
    """The words that this document's missing half gets more of than the others' do."""
    found, split, documents = anatomy.completion, anatomy.matrix.source_columns, anatomy.documents
    pool = documents.index[documents["role"] == "pool"]
    weights = (found.a[row] - found.a[pool].mean(axis=0)) @ found.b[split:].T
    best = np.argsort(-weights)[:TOP_WORDS]
    words = anatomy.vocabulary[split:][best]
    terms = documents["target"][pool].map(text.word_counts)
    hits = pd.DataFrame([[word in own for word in words] for own in terms], index=pool)
    table = pd.DataFrame(
        {"word": words, "weight": weights[best], "found": hits.loc[row].to_numpy()}
    )
    return ImputedWords(table, float(hits.drop(index=row).sum(axis=1).mean()))


def neighbours(anatomy: RoundInspection, column: int) -> pd.DataFrame:
    """The other language's words whose completed columns correlate most with this one."""
    found, split = anatomy.completion, anatomy.matrix.source_columns
    columns = normalize(found.b @ (found.a - found.a.mean(axis=0)).T)
    other = np.arange(split, len(columns)) if column < split else np.arange(split)
    likeness = columns[other] @ columns[column]
    best = np.argsort(-likeness)[:TOP_WORDS]
    return pd.DataFrame({"word": anatomy.vocabulary[other[best]], "weight": likeness[best]})


class Projection(NamedTuple):
    places: pd.DataFrame  # The documents, with x and y.
    shown: float  # The share of the space's variance that the two axes hold.
    accuracy: float | None


def principal_projection(anatomy: RoundInspection, completion: Completion) -> Projection:
    """The rows that the classifier sees, on their two principal axes."""
    rows = normalize(completion.latent)
    left, values, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    x, y = np.pad(left * values, ((0, 0), (0, 1)))[:, :2].T
    shown = np.square(values[:2]).sum() / max(np.square(values).sum(), 1e-300)
    predictions = LatentSVM.fit(completion.latent, anatomy.featurized.labels).predict_targets()
    accuracy = small_splits()[SEED].scorer.accuracy(predictions)
    return Projection(anatomy.documents.assign(x=x, y=y), float(shown), accuracy)
