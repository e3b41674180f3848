"""What a user can do with a project. The command line and the page both come here."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from htla.completion.solution import Hook
from htla.corpora.corpus import Row
from htla.errors import InputError
from htla.features.embeddings import embed
from htla.features.languages import read_texts
from htla.groundwork import Groundwork
from htla.labeller import Labeller
from htla.loop import Loop
from htla.projects import returns, signals
from htla.projects.ledger import Ledger, Terms
from htla.projects.listings import Table, batch_table, counts
from htla.projects.returns import Answer, Receipt
from htla.projects.store import Store
from htla.settings import Plan
from htla.task import Scorer, divide

SAMPLE = 2_000

# Told what is about to be computed. It gives a hook for the solver, which may raise to stop.
Stage = Callable[[str], Hook]


def create(store: Store, rows: Sequence[Row], terms: Terms) -> None:
    """Refuses documents that nothing could be learned from, before anyone translates for them."""
    task, _, _ = divide(rows)
    try:  # Words that recur in a sample recur in the whole.
        _require_words(task.sources[:SAMPLE], task.targets[:SAMPLE])
    except InputError:
        _require_words(task.sources, task.targets)
    if terms.learner.encoder:
        embed(task.targets[:1])
    store.create(rows, terms)


def _require_words(sources: Sequence[str], targets: Sequence[str]) -> None:
    for language in read_texts(sources, targets):
        language.features()


class Project:
    """It reads its file afresh for each call, and keeps only fits that are still right."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._chain: list[tuple[dict[int, str], Loop]] = []
        self._start: Loop | None = None

    def next_batch(self, k: int | None, stage: Stage) -> Table:
        """What is still with the translator comes first. By default, as many as last time."""
        while True:
            ledger = self.store.read()
            usual = len(ledger.batches[-1]) if ledger.batches else Plan.k
            size, batch = usual if k is None else Plan(k=k).k, ledger.outstanding()
            if len(batch) >= size or len(batch) == ledger.left():
                return batch_table(ledger, batch[:size])
            loop = self._loop(ledger, stage)
            stage("Choosing the batch")
            rows = _source_rows(ledger)
            pending, unwanted = ([rows[at] for at in own] for own in (batch, ledger.unwanted))
            ids = loop.propose(ledger.terms.strategy, size - len(batch), pending, unwanted).ids
            places = {row.id: at for at, row in enumerate(ledger.rows)}
            batch += [places[id_] for id_ in ids]
            with self.store.change() as change:
                if change.ledger == ledger:  # Otherwise another writer came first: choose again.
                    change.offer(batch)
                    return batch_table(ledger, batch)

    def add(self, name: str, answers: Sequence[Answer], replace: bool = False) -> Receipt:
        with self.store.change() as change:
            receipt = returns.check(change.ledger, name, answers, replace)
            change.translate(receipt.texts)
        return receipt

    def skip(self, ids: Iterable[str]) -> None:
        with self.store.change() as change:
            ledger = change.ledger
            places = {row.id: at for at, row in enumerate(ledger.rows) if row.source}
            for id_ in ids:
                if id_ not in places or places[id_] in ledger.versions:
                    raise InputError(f"{id_!r} is no document that awaits translation.")
                change.skip([places[id_]])

    def predictions(self, stage: Stage, new: Sequence[Row] = ()) -> Table:
        """A score is the lead of the label over the next best. It is no probability."""
        ledger = self.store.read()
        labeller = _labeller(self._loop(ledger, stage) if ledger.versions else None, stage)
        documents = new or [row for row in ledger.rows if not row.source]
        scores = labeller.scores([row.target for row in new]) if new else labeller.target_scores
        leads = np.diff(np.sort(scores, axis=1)[:, -2:]).round(4).ravel()
        found = zip(documents, labeller.labels(scores).tolist(), leads.tolist(), strict=True)
        rows = [(row.id, row.target, label, lead) for row, label, lead in found]
        return Table(("id", "target", "label", "score"), rows)

    def status(self, stage: Stage) -> dict[str, Any]:
        ledger = self.store.read()
        record = counts(ledger) | dict.fromkeys(["accuracy", "converged", *signals.Signals._fields])
        if not ledger.versions:
            return record
        loop = self._loop(ledger, stage)
        if labeller := loop.labeller():
            scorer = Scorer([row.label for row in ledger.rows if not row.source])
            record["accuracy"] = scorer.accuracy(labeller.labels())
            record |= found._asdict() if (found := signals.measure(loop, labeller, stage)) else {}
        return record | {"converged": loop.fit and loop.fit.converged}

    def _loop(self, ledger: Ledger, stage: Stage) -> Loop:
        """The same chain of warm starts that `htla run` follows, so that both pick alike."""
        if self._start is None:
            stage(f"Counting the words of {len(ledger.rows):,} documents")
            task, _, _ = divide(ledger.rows, ledger.terms.offers)
            self._start = Loop(Groundwork(task), ledger.terms.learner, ledger.terms.seed)
        loop, rows, rounds, chain = self._start, _source_rows(ledger), ledger.rounds(), []
        for place, texts in enumerate(rounds):
            if [own for own, _ in self._chain[: place + 1]] == rounds[: place + 1]:
                loop = self._chain[place][1]
            else:
                hook = stage(f"Fitting round {place + 1} of {len(rounds)}")
                loop = loop.refit({rows[at]: text for at, text in texts.items()}, hook)
            chain.append((texts, loop))
        self._chain = chain
        return loop


def _labeller(loop: Loop | None, stage: Stage) -> Labeller:
    if loop is None:
        raise InputError("Nothing links the languages yet: add some translations first.")
    stage("Labelling")
    if labeller := loop.labeller():
        return labeller
    raise InputError("The completion is zero: γ or μ erases every word. Lower it.")


def _source_rows(ledger: Ledger) -> dict[int, int]:
    """Each source document's row in the matrix."""
    places = (at for at, row in enumerate(ledger.rows) if row.source)
    return {at: row for row, at in enumerate(places)}
