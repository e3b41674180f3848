"""Creating a project and fitting it, which the command line and the dashboard share."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from htla.active.learner import ActiveLearner
from htla.completion.solution import StepCallback
from htla.config import ExperimentConfig
from htla.datasets.corpus import Row
from htla.datasets.task import Scorer, make_task
from htla.errors import InputError
from htla.features.embeddings import embed
from htla.features.languages import featurize_languages
from htla.models.featurized import FeaturizedTask
from htla.projects import signals
from htla.projects.file import ProjectFile
from htla.projects.state import ProjectSettings, ProjectState, Table, batch_table, status_counts

SAMPLE_SIZE = 2_000
_MEASURED_FIELDS = "accuracy", "converged", "agreement", "held_out", "changed"

# Called with the title of each stage. It returns the solver's callback, which may raise to stop.
StageCallback = Callable[[str], StepCallback]


def create(store: ProjectFile, rows: Sequence[Row], settings: ProjectSettings) -> None:
    """Create a project, unless nothing could be learned from its documents."""
    check_documents(rows)
    if settings.learner.encoder:
        embed([next(row.target for row in rows if not row.source)])
    store.create(rows, settings)


def check_documents(rows: Sequence[Row]) -> None:
    """Raise InputError if nothing could be learned from these rows."""
    task, _, _ = make_task(rows)
    try:  # Words that recur in a sample recur in the whole.
        _require_words(task.sources[:SAMPLE_SIZE], task.targets[:SAMPLE_SIZE])
    except InputError:
        _require_words(task.sources, task.targets)


def _require_words(sources: Sequence[str], targets: Sequence[str]) -> None:
    for language in featurize_languages(sources, targets):
        language.features()


class Project:
    """An open project. Each call reads the file again, and reuses the fits that are still valid."""

    def __init__(self, store: ProjectFile) -> None:
        self.store = store
        self._fits: list[tuple[dict[int, str], ActiveLearner]] = []
        self._initial: ActiveLearner | None = None

    def next_batch(self, k: int | None, stage: StageCallback) -> Table:
        """The next `k` documents, outstanding ones first. By default, as many as last time."""
        while True:
            state = self.store.read()
            size = state.usual_size() if k is None else ExperimentConfig(k=k).k
            batch = state.outstanding()
            if len(batch) >= size or len(batch) == state.pool_size():
                return batch_table(state, batch[:size])
            learner = self._learner(state, stage)
            stage("Choosing the batch")
            rows = _source_rows(state)
            pending, excluded = ([rows[i] for i in group] for group in (batch, state.excluded))
            picks = learner.propose(state.settings.strategy, size - len(batch), pending, excluded)
            batch += [state.index[id_] for id_ in picks.ids]
            with self.store.write() as transaction:
                if transaction.state == state:  # Else another writer came first: choose again.
                    transaction.add_batch(batch)
                    return batch_table(state, batch)

    def predictions(self, stage: StageCallback, new: Sequence[Row] = ()) -> Table:
        """Label the target or `new` documents. A score is a margin, not a probability."""
        state = self.store.read()
        if not state.versions:
            raise InputError("Nothing links the languages yet: add some translations first.")
        learner = self._learner(state, stage)
        stage("Labelling")
        if not (predictor := learner.predictor()):
            raise InputError("The completion is zero: γ or μ erases every word. Lower it.")
        documents = new or [row for row in state.rows if not row.source]
        scores = predictor.scores([row.target for row in new]) if new else predictor.target_scores
        margins = np.diff(np.sort(scores, axis=1)[:, -2:]).round(4).ravel()
        labelled = zip(documents, predictor.labels(scores).tolist(), margins.tolist(), strict=True)
        rows = [(row.id, row.target, label, margin) for row, label, margin in labelled]
        return Table(("id", "target", "label", "score"), rows)

    def status(self, stage: StageCallback) -> dict[str, Any]:
        state = self.store.read()
        record = status_counts(state) | dict.fromkeys(_MEASURED_FIELDS)
        if not state.versions:
            return record
        learner = self._learner(state, stage)
        if predictor := learner.predictor():
            scorer = Scorer([row.label for row in state.rows if not row.source])
            record["accuracy"] = scorer.accuracy(predictor.labels())
            if measured := signals.measure(learner, predictor, stage):
                record["agreement"], record["changed"] = measured.agreement, measured.changed
                record["held_out"] = measured.held_out
        return record | {"converged": learner.summary and learner.summary.converged}

    def _learner(self, state: ProjectState, stage: StageCallback) -> ActiveLearner:
        """The learner after the same warm starts as in `htla run`, so that both pick alike."""
        if self._initial is None:
            stage(f"Counting the words of {len(state.rows):,} documents")
            settings = state.settings
            task, _, _ = make_task(state.rows, settings.in_pool)
            self._initial = ActiveLearner(FeaturizedTask(task), settings.learner, settings.seed)
        learner, rows, rounds, fits = self._initial, _source_rows(state), state.rounds(), []
        for number, texts in enumerate(rounds):
            if [pairs for pairs, _ in self._fits[: number + 1]] == rounds[: number + 1]:
                learner = self._fits[number][1]
            else:
                callback = stage(f"Fitting round {number + 1} of {len(rounds)}")
                learner = learner.refit({rows[i]: text for i, text in texts.items()}, callback)
            fits.append((texts, learner))
        self._fits = fits
        return learner


def _source_rows(state: ProjectState) -> dict[int, int]:
    """Each source document's row in the matrix."""
    indices = (i for i, row in enumerate(state.rows) if row.source)
    return {i: row for row, i in enumerate(indices)}
