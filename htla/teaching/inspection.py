"""One round of active learning on a small corpus, with its intermediate results.

The oracle and the target labels are read here only to be shown, after the learner has run.
"""

from dataclasses import replace
from functools import cache, cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from htla import datasets
from htla.active.learner import ActiveLearner
from htla.active.strategies import STRATEGIES
from htla.completion.objective import ObjectiveTerms
from htla.completion.solution import Completion, Factors
from htla.compute.splits import Splits
from htla.datasets import simulator
from htla.datasets.corpus import content_from_rows
from htla.features import text
from htla.models.svm import predict_targets
from htla.models.training import Completed
from htla.numerics import Floats
from htla.settings import DEFAULT_STRATEGIES, CompletionConfig, LearnerConfig, SimulatorConfig
from htla.teaching.lesson import DATA

K, ROUNDS, SEED = 10, 5, 0
YOU = "you"  # In place of a strategy's name: the user picks.
SHOWN_WORDS = 30  # Of each language, in the submatrix that is drawn.
TOP_WORDS = 10
MAX_SNAPSHOTS = 30
SIMULATION = simulator.controls_of(DATA, datasets.DEFAULT_SIMULATION)

Batches = tuple[tuple[str, ...], ...]  # The ids that a user bought, by round.


class Rounds(NamedTuple):
    """The rounds up to the inspected one. A strategy takes only the sizes of any `picks`."""

    config: CompletionConfig
    buyer: str  # A strategy, or `YOU`.
    last: int
    picks: Batches = ()


@cache
def small_splits(seed: int = SEED) -> Splits:
    """Every fourth document of one of the simulator's samples. All seeds then share that split."""
    corpus = datasets.load(DATA)
    return Splits(replace(corpus, content=content_from_rows(corpus.content.split(seed)[::4])))


@cache
def true_translations() -> dict[str, str]:
    """The first sample's translations by id, without the simulated translator's mistakes."""
    rows = datasets.load(DATA, SimulatorConfig(noise=0)).content.split(SEED)
    return {row.id: row.target for row in rows}


def run_rounds(rounds: Rounds, seed: int = SEED) -> list[ActiveLearner]:
    """The learner before any round and after each, on this seed's sample."""
    config, buyer, last, picks = rounds
    learner, oracle, _ = small_splits(seed).simulation(seed, LearnerConfig.paper(config))
    if buyer == YOU:
        return list(
            accumulate(picks[:last], lambda each, ids: each.buy(ids, oracle), initial=learner)
        )
    sizes = map(len, picks[:last]) if picks else [K] * last
    return [learner, *(after for _, after in learner.rounds(buyer, sizes, oracle))]


def accuracy_of(learner: ActiveLearner) -> float | None:
    return small_splits()[SEED].scorer.accuracy(learner.predictions())


def manual_curve(config: CompletionConfig, batches: Batches) -> pd.DataFrame:
    """The accuracy after each of a user's own batches."""
    learners = run_rounds(Rounds(config, YOU, len(batches), batches))[1:]
    rows = [(len(learner.translations), accuracy_of(learner)) for learner in learners]
    return pd.DataFrame(rows, columns=["pairs", "accuracy"], dtype=float)


def completion_accuracy(completion: Completion, seed: int = SEED) -> float | None:
    featurized, _, scorer = small_splits(seed)[seed]
    return scorer.accuracy(predict_targets(completion.latent, featurized.labels))


def with_and_without_matching(
    learner: ActiveLearner, solved: Completion | None = None
) -> list[Completion]:
    """The learner's completions with λ above zero and with λ = 0. One may be `solved`."""
    return [
        solved
        if solved and solved.problem.lam == lam
        else learner.with_config(replace(learner.config, lam=lam)).solve()
        for lam in (learner.config.lam or CompletionConfig.lam, 0)
    ]


class Snapshot(NamedTuple):
    """The completion after some sweeps of the solver, with its shown rows and columns."""

    sweep: int
    terms: ObjectiveTerms
    themes: Floats  # The singular values that count towards the rank.
    submatrix: Floats


class RoundInspection:
    """The last of some rounds, with each sweep of its solver."""

    def __init__(self, rounds: Rounds) -> None:
        learner, iterates = run_rounds(rounds)[-1], list[Factors]()
        self.rounds, self.round, self.featurized = rounds, rounds.last, learner.featurized
        self.completion = learner.solve(lambda current: iterates.append(current()))
        self.learner = learner.with_fit(Completed.of(self.completion, self.featurized))
        self.matrix = self.completion.problem.matrix
        self._observed: Floats = sparse.csr_array(self.matrix.values).toarray()
        self.vocabulary = np.array(self.featurized.column_terms(learner.translations))
        self.config = self.featurized.resolve(learner.config)
        self.with_and_without_matching = with_and_without_matching(self.learner, self.completion)
        self.snapshots = self._snapshots([*iterates, self.completion.factors])

    @cached_property
    def documents(self) -> pd.DataFrame:
        """The document in each row of the matrix, with its role and its hidden text and label."""
        rows = small_splits().corpus.content.split(SEED)
        table = pd.DataFrame(sorted(rows, key=lambda row: not row.source))
        masks = [table.index.isin(self.matrix.pairs), table["source"] == "", table["label"] != ""]
        return table.assign(role=np.select(masks, ["pair", "target", "labelled"], "pool"))

    @cached_property
    def shown_rows(self) -> pd.DataFrame:
        """The documents in the order in which they are drawn: by role, and then by topic."""
        block = self.documents["role"].map(["labelled", "pool", "pair", "target"].index)
        return self.documents.assign(block=block).sort_values(["block", "label"])

    @cached_property
    def shown_columns(self) -> list[int]:
        """The columns of each language's most topic-specific words, sorted by topic."""
        columns, weights = [], pd.DataFrame(self._observed)
        halves = np.split(weights.columns.to_numpy(), [self.matrix.source_columns])
        for role, half in zip(("labelled", "target"), halves, strict=True):
            topics = self.documents["label"][self.documents["role"] == role]
            means = weights.loc[topics.index, half].groupby(topics).mean()
            specificity = means.max() - 2 * means.median()
            top_words = specificity.nlargest(SHOWN_WORDS).index
            columns += [*means.idxmax().loc[top_words].sort_values(kind="stable").index]
        return columns

    def observed_submatrix(self) -> Floats:
        """The shown rows and columns of M, with NaN in the missing halves."""
        columns = np.array(self.shown_columns)
        observed = np.where(self.matrix.mask(columns), self._observed[:, columns], np.nan)
        return np.asarray(observed[self.shown_rows.index])

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Each strategy's initial score and pick order for the candidates of the next batch."""
        tables = []
        for name in DEFAULT_STRATEGIES:
            picks = STRATEGIES[name].select(query := self.learner.query(name, K))
            order = pd.Series(range(1, len(picks) + 1), list(picks))
            candidates = self.documents.loc[query.candidates, ["id", "source"]]
            tables.append(candidates.assign(strategy=name, score=picks.initial_scores, pick=order))
        return pd.concat(tables, ignore_index=True)

    def results(self) -> pd.DataFrame:
        """The target documents with their predictions. There must be a model."""
        targets = self.documents[self.documents["role"] == "target"]
        return targets.assign(predicted=self.learner.predictions())

    def _snapshots(self, factors: list[Factors]) -> list[Snapshot]:
        # Most happens in the first sweeps, so a long solve is thinned towards its end.
        sweeps = np.geomspace(1, len(factors), MAX_SNAPSHOTS).round().astype(int) - 1
        snapshots = []
        for sweep in range(len(factors)) if len(factors) <= MAX_SNAPSHOTS else np.unique(sweeps):
            x = factors[sweep]
            submatrix = x.a[self.shown_rows.index] @ x.b[self.shown_columns].T
            terms = self.completion.problem.terms(x.a, x.b, x.latent)
            snapshots.append(Snapshot(int(sweep), terms, x.themes, submatrix))
        return snapshots


class ImputedWords(NamedTuple):
    words: pd.DataFrame  # With the columns word, weight and in_translation.
    chance_hits: float  # How many of the words another pool document's translation has, on average.


def imputed_words(round_: RoundInspection, row: int) -> ImputedWords:
    """The words whose imputed weights in this document most exceed the pool's mean."""
    x, split, documents = round_.completion.factors, round_.matrix.source_columns, round_.documents
    pool = documents.index[documents["role"] == "pool"]
    weights = (x.a[row] - x.a[pool].mean(axis=0)) @ x.b[split:].T
    best = np.argsort(-weights)[:TOP_WORDS]
    words = round_.vocabulary[split:][best]
    translations = documents["id"][pool].map(true_translations()).map(text.word_counts)
    hits = pd.DataFrame([[word in counts for word in words] for counts in translations], index=pool)
    columns = {"word": words, "weight": weights[best], "in_translation": hits.loc[row].to_numpy()}
    return ImputedWords(pd.DataFrame(columns), float(hits.drop(index=row).sum(axis=1).mean()))


def neighbours(round_: RoundInspection, column: int) -> pd.DataFrame:
    """The other language's words whose completed columns correlate most with this one."""
    x, split = round_.completion.factors, round_.matrix.source_columns
    columns = normalize(x.b @ (x.a - x.a.mean(axis=0)).T)
    other = np.arange(split, len(columns)) if column < split else np.arange(split)
    correlations = columns[other] @ columns[column]
    best = np.argsort(-correlations)[:TOP_WORDS]
    return pd.DataFrame({"word": round_.vocabulary[other[best]], "weight": correlations[best]})


class Projection(NamedTuple):
    points: pd.DataFrame  # The documents, with x and y.
    explained_variance: float  # The two axes' share of the variance.
    accuracy: float | None


def principal_projection(round_: RoundInspection, completion: Completion) -> Projection:
    """A completion's latent rows on their first two principal axes, and its accuracy."""
    rows = normalize(completion.latent)
    left, values, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    x, y = np.pad(left * values, ((0, 0), (0, 1)))[:, :2].T
    explained_variance = np.square(values[:2]).sum() / max(np.square(values).sum(), 1e-300)
    accuracy = completion_accuracy(completion)
    return Projection(round_.documents.assign(x=x, y=y), float(explained_variance), accuracy)
