"""The first chart's work, done while the server starts and the browser loads."""

from contextlib import suppress

from htla import corpora
from htla.charts.accuracy import accuracy_chart
from htla.dashboard import live, store
from htla.dashboard.view import View
from htla.errors import InputError
from htla.studies.agenda import Agenda
from htla.studies.statistics import curves


def first_round(opening: corpora.Corpus | None) -> None:
    live.limit_threads()
    with suppress(InputError):  # The page will meet the same error, and say so.
        view = View(data=opening.spec if opening else corpora.first_on_disk())
        if opening and not corpora.is_named(opening.spec):
            splits = store.splits_for(opening)
        else:
            splits = store.named_splits(view.data, corpora.UNCHANGED)
        study = store.study_of(splits, view.learner_on(view.data), view.k)
        agenda = Agenda(study, view.strategy, range(1), view.round)
        for job in agenda.round_jobs():
            job(None)
        # Plotly loads its parts on first use.
        accuracy_chart(curves(agenda.records()), budget=1, references={}).to_json()
