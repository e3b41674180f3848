"""Creating a project, and all that needs its fit. The command line and the dashboard share it."""

from collections.abc import Mapping, Sequence
from typing import Any

from htla.active.strategies import BASELINE
from htla.datasets.corpus import Row, classes_of
from htla.datasets.task import make_task
from htla.errors import InputError
from htla.features.embeddings import embed
from htla.features.languages import featurize_languages
from htla.models.explanation import Explanation, explain
from htla.models.shares import check_shares
from htla.projects import scoring
from htla.projects.file import ProjectFile
from htla.projects.fits import Fits, StageCallback, ZeroCompletion
from htla.projects.signals import Signals
from htla.projects.state import ProjectSettings, Term
from htla.projects.tables import Table, batch_table, status_counts
from htla.projects.terms import CHECKED_DOCUMENTS, check_direction, owned_terms
from htla.settings import ExperimentConfig


def create(
    store: ProjectFile,
    rows: Sequence[Row],
    settings: ProjectSettings,
    glossary: Mapping[str, str] = {},
) -> None:
    """Create a project, unless nothing could be learned from its documents."""
    check_documents(rows)
    check_direction(glossary, rows)
    check_shares(settings.learner.class_shares, classes_of(rows))
    if settings.learner.encoder:
        embed([next(row.target for row in rows if not row.source)])
    store.create(rows, settings, owned_terms(glossary, {row.id for row in rows}))


def check_documents(rows: Sequence[Row]) -> None:
    """Raise InputError if nothing could be learned from these rows."""
    task, _, _ = make_task(rows)
    try:  # Words that recur in a sample recur in the whole.
        _require_words(task.sources[:CHECKED_DOCUMENTS], task.targets[:CHECKED_DOCUMENTS])
    except InputError:
        _require_words(task.sources, task.targets)


def _require_words(sources: Sequence[str], targets: Sequence[str]) -> None:
    for language in featurize_languages(sources, targets):
        language.features()


class Project:
    """An open project. Each call reads the file again, and reuses the fits that are still valid."""

    def __init__(self, store: ProjectFile) -> None:
        self.store = store
        self._latest: Fits | None = None

    @property
    def latest(self) -> Fits:
        """The fits, and the state, that the last result came from."""
        assert self._latest
        return self._latest

    def fits(self, stage: StageCallback) -> Fits:
        self._latest = Fits(self.store.read(), stage, self._latest)
        return self._latest

    def next_batch(self, k: int | None, stage: StageCallback) -> Table:
        """The next `k` documents or words, outstanding ones first. By default, the usual number."""
        while True:
            state = (fits := self.fits(stage)).state
            size = state.usual_size() if k is None else ExperimentConfig(k=k).k
            batch = state.outstanding()
            is_whole_pool = len(batch) == state.pool_size() and state.terms.keys().isdisjoint(batch)
            if len(batch) >= size or (is_whole_pool and not state.settings.buys_words):
                return batch_table(state, batch[:size])
            needs_fit = state.versions and state.settings.strategy != BASELINE
            learner = fits.completed if needs_fit else fits.learner
            stage("Choosing the batch")
            pending = [fits.items[i] for i in batch]
            picks = learner.propose(state.settings.strategy, size - len(batch), pending)
            terms = [
                Term(id_, word, example=learner.featurized.example(word))
                for id_, word in zip(picks.ids, picks.items, strict=True)
                if isinstance(word, str) and id_ not in state.index
            ]
            with self.store.write() as transaction:
                if transaction.state == state:  # Else another writer came first: choose again.
                    state = transaction.add_terms(terms)
                    batch += [state.index[id_] for id_ in picks.ids]
                    transaction.add_batch(batch if picks.ids else [])
                    return batch_table(state, batch)

    def predictions(self, stage: StageCallback, new: Sequence[Row] = ()) -> Table:
        """Label the target or `new` documents."""
        state, fit = (fits := self.fits(stage)).state, fits.target
        if not new:
            documents = [state.rows[i] for i in state.targets]
            known = [state.current(i) for i in state.targets]
            return scoring.prediction_table(state, fit, documents, known)
        predictor, texts = fits.trained.predictor(), [row.target for row in new]
        stage("Labelling")
        coverage = predictor.coverage(state.target_labels.labels, texts)
        fit = fit._replace(scores=predictor.scores(texts), coverage=coverage)
        return scoring.prediction_table(state, fit, new, [""] * len(new))

    def score(self, stage: StageCallback) -> dict[str, Any]:
        return scoring.score(self.fits(stage))

    def explanation(self, text: str, stage: StageCallback) -> Explanation:
        return explain(self.fits(stage).trained.predictor(), text)

    def status(self, stage: StageCallback) -> dict[str, Any]:
        state = (fits := self.fits(stage)).state
        record = status_counts(state)
        record |= dict.fromkeys([*scoring.SCORE_FIELDS, *Signals._fields, "shares", "converged"])
        if not (state.versions or state.label_versions):
            return record
        try:
            fit = fits.target
        except ZeroCompletion:
            return record | {"converged": fits.completed.summary.converged}
        if signals := fits.signals():
            record |= signals._asdict()
        shares = dict(zip(fit.classes.tolist(), fit.shares.round(4).tolist(), strict=True))
        record |= scoring.score(fits)
        return record | {"converged": fit.converged, "shares": shares}
