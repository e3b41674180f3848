"""What a user can do with a project. The command line and the page both come here."""

from collections.abc import Callable, Iterable, Sequence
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
from htla.models.predictor import Predictor
from htla.projects import batch_import, signals
from htla.projects.batch_import import BatchRow, ImportResult
from htla.projects.file import ProjectFile
from htla.projects.state import ProjectSettings, ProjectState, Table, batch_table, status_counts

SAMPLE = 2_000

# Told what is about to be computed. It gives a hook for the solver, which may raise to stop.
StageCallback = Callable[[str], StepCallback]


def create(store: ProjectFile, rows: Sequence[Row], terms: ProjectSettings) -> None:
    """Refuses documents that nothing could be learned from, before anyone translates for them."""
    task, _, _ = make_task(rows)
    try:  # Words that recur in a sample recur in the whole.
        _require_words(task.sources[:SAMPLE], task.targets[:SAMPLE])
    except InputError:
        _require_words(task.sources, task.targets)
    if terms.learner.encoder:
        embed(task.targets[:1])
    store.create(rows, terms)


def _require_words(sources: Sequence[str], targets: Sequence[str]) -> None:
    for language in featurize_languages(sources, targets):
        language.features()


class Project:
    """It reads its file afresh for each call, and keeps only fits that are still right."""

    def __init__(self, store: ProjectFile) -> None:
        self.store = store
        self._chain: list[tuple[dict[int, str], ActiveLearner]] = []
        self._start: ActiveLearner | None = None

    def next_batch(self, k: int | None, stage: StageCallback) -> Table:
        """What is still with the translator comes first. By default, as many as last time."""
        while True:
            state = self.store.read()
            usual = len(state.batches[-1]) if state.batches else ExperimentConfig.k
            size, batch = usual if k is None else ExperimentConfig(k=k).k, state.outstanding()
            if len(batch) >= size or len(batch) == state.left():
                return batch_table(state, batch[:size])
            learner = self._learner(state, stage)
            stage("Choosing the batch")
            rows = _source_rows(state)
            pending, unwanted = ([rows[at] for at in own] for own in (batch, state.unwanted))
            ids = learner.propose(state.terms.strategy, size - len(batch), pending, unwanted).ids
            places = {row.id: at for at, row in enumerate(state.rows)}
            batch += [places[id_] for id_ in ids]
            with self.store.change() as change:
                if change.state == state:  # Otherwise another writer came first: choose again.
                    change.offer(batch)
                    return batch_table(state, batch)

    def add(self, name: str, answers: Sequence[BatchRow], replace: bool = False) -> ImportResult:
        with self.store.change() as change:
            receipt = batch_import.check(change.state, name, answers, replace)
            change.translate(receipt.texts)
        return receipt

    def skip(self, ids: Iterable[str]) -> None:
        with self.store.change() as change:
            state = change.state
            places = {row.id: at for at, row in enumerate(state.rows) if row.source}
            for id_ in ids:
                if id_ not in places or places[id_] in state.versions:
                    raise InputError(f"{id_!r} is no document that awaits translation.")
                change.skip([places[id_]])

    def predictions(self, stage: StageCallback, new: Sequence[Row] = ()) -> Table:
        """A score is the lead of the label over the next best. It is no probability."""
        state = self.store.read()
        predictor = _predictor(self._learner(state, stage) if state.versions else None, stage)
        documents = new or [row for row in state.rows if not row.source]
        scores = predictor.scores([row.target for row in new]) if new else predictor.target_scores
        leads = np.diff(np.sort(scores, axis=1)[:, -2:]).round(4).ravel()
        found = zip(documents, predictor.labels(scores).tolist(), leads.tolist(), strict=True)
        rows = [(row.id, row.target, label, lead) for row, label, lead in found]
        return Table(("id", "target", "label", "score"), rows)

    def status(self, stage: StageCallback) -> dict[str, Any]:
        state = self.store.read()
        record = status_counts(state) | dict.fromkeys(
            ["accuracy", "converged", *signals.Signals._fields]
        )
        if not state.versions:
            return record
        learner = self._learner(state, stage)
        if predictor := learner.predictor():
            scorer = Scorer([row.label for row in state.rows if not row.source])
            record["accuracy"] = scorer.accuracy(predictor.labels())
            record |= (
                found._asdict() if (found := signals.measure(learner, predictor, stage)) else {}
            )
        return record | {"converged": learner.fit and learner.fit.converged}

    def _learner(self, state: ProjectState, stage: StageCallback) -> ActiveLearner:
        """The same chain of warm starts that `htla run` follows, so that both pick alike."""
        if self._start is None:
            stage(f"Counting the words of {len(state.rows):,} documents")
            task, _, _ = make_task(state.rows, state.terms.offers)
            self._start = ActiveLearner(FeaturizedTask(task), state.terms.learner, state.terms.seed)
        learner, rows, rounds, chain = self._start, _source_rows(state), state.rounds(), []
        for place, texts in enumerate(rounds):
            if [own for own, _ in self._chain[: place + 1]] == rounds[: place + 1]:
                learner = self._chain[place][1]
            else:
                hook = stage(f"Fitting round {place + 1} of {len(rounds)}")
                learner = learner.refit({rows[at]: text for at, text in texts.items()}, hook)
            chain.append((texts, learner))
        self._chain = chain
        return learner


def _predictor(learner: ActiveLearner | None, stage: StageCallback) -> Predictor:
    if learner is None:
        raise InputError("Nothing links the languages yet: add some translations first.")
    stage("Labelling")
    if predictor := learner.predictor():
        return predictor
    raise InputError("The completion is zero: γ or μ erases every word. Lower it.")


def _source_rows(state: ProjectState) -> dict[int, int]:
    """Each source document's row in the matrix."""
    places = (at for at, row in enumerate(state.rows) if row.source)
    return {at: row for row, at in enumerate(places)}
