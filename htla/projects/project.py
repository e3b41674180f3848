"""All that needs a project's fit. The command line and the dashboard share it."""

from collections.abc import Sequence
from typing import Any

from htla.datasets.corpus import Row
from htla.models.explanation import Explanation, explain
from htla.projects import batches, returns, scoring
from htla.projects.file import ProjectFile
from htla.projects.fits import Fits, StageCallback, ZeroCompletion
from htla.projects.glossaries import term_places
from htla.projects.predictions import prediction_table, review_cut
from htla.projects.signals import Signals
from htla.projects.tables import Table, batch_table, status_counts
from htla.settings import ExperimentConfig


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
        """The next `k` documents or words, outstanding ones first.

        By default it is the usual number, less the new ones that the budget does not cover.
        """
        while True:
            state = (fits := self.fits(stage)).state
            size = state.usual_size() if k is None else ExperimentConfig(k=k).k
            batch = state.outstanding()
            if not (wanted := batches.wanted(state, size)):
                return batch_table(state, batch[:size])
            picks = fits.proposal(wanted, batch)
            if k is None:
                picks = batches.within_budget(state, picks)
            words = [item for item in picks if isinstance(item, str)]
            shown = ["" if i in state.withheld else state.rows[i].source for i in state.sources]
            examples = [fits.learner.featurized.texts()[0].example(word, shown) for word in words]
            with self.store.write() as transaction:
                if transaction.state == state:  # Else another writer came first: choose again.
                    places = term_places(transaction, words)
                    transaction.set_examples(dict(zip(places, examples, strict=True)))
                    of_word = dict(zip(words, places, strict=True))
                    batch += [
                        of_word[item] if isinstance(item, str) else state.sources[item]
                        for item in picks
                    ]
                    transaction.add_batch(batch if picks else [])
                    return batch_table(transaction.state, batch)

    def predictions(self, stage: StageCallback, new: Sequence[Row] = ()) -> Table:
        """Label the target or `new` documents."""
        state, fit = (fits := self.fits(stage)).state, fits.target
        cut = review_cut(fit, list(state.target_labels.labels))
        if not new:
            return prediction_table(state, fit, cut)
        predictor, texts = fits.trained.predictor(), [row.target for row in new]
        stage("Labelling")
        coverage = predictor.coverage(state.target_labels.labels, texts)
        fit = fit._replace(scores=predictor.scores(texts), coverage=coverage)
        return prediction_table(state, fit, cut, new)

    def score(self, stage: StageCallback) -> dict[str, Any]:
        return scoring.score(self.fits(stage))

    def explanation(self, text: str, stage: StageCallback) -> Explanation:
        return explain(self.fits(stage).trained.predictor(), text)

    def status(self, stage: StageCallback) -> dict[str, Any]:
        state = (fits := self.fits(stage)).state
        record = status_counts(state)
        record |= dict.fromkeys([*scoring.FIELDS, *Signals._fields, "shares", "converged"])
        if not state.is_taught:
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

    def returns(self, stage: StageCallback) -> dict[str, Any]:
        """What the money has gained, as the status's further fields `curve` and `gains`."""
        fits = self.fits(stage)
        try:
            return returns.measure(fits) if fits.state.is_taught else returns.NONE
        except ZeroCompletion:
            return returns.NONE
