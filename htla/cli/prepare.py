"""`htla --prepare`, which fills the cache with what a class or a talk will open."""

import argparse
from collections.abc import Iterator
from dataclasses import replace

from htla import datasets
from htla.cli import output
from htla.compute.experiment import Experiment
from htla.compute.splits import Splits
from htla.dashboard.state import opening
from htla.dashboard.state.page_settings import TABLE
from htla.dashboard.state.view import View
from htla.datasets.words import gatitos
from htla.experiments.active_run import ActiveRun
from htla.experiments.saving_run import SavingRun
from htla.folders import cache_folder
from htla.tables.saving import check_writable
from htla.teaching import repeats
from htla.teaching.catalogue import LESSONS
from htla.teaching.lesson import LessonRun


def prepare(corpus: datasets.Corpus | None) -> None:
    """Compute on every core, for a dashboard that opens on this corpus or on its default."""
    corpus = corpus or datasets.load(opening.default_data())
    execution = argparse.Namespace(jobs=-1, scheduler=None, cache=True)
    check_writable(cache_folder() / "prepared")
    for title, experiments in _experiments(corpus):
        output.tell(f"Preparing {title}.")
        for experiment in experiments:
            output.run_with_progress(experiment, execution)
    output.tell(f"Ready. The results are in {cache_folder()}.")


def _experiments(corpus: datasets.Corpus) -> Iterator[tuple[str, list[Experiment]]]:
    splits, data = Splits(corpus), corpus.spec if datasets.is_named(corpus.spec) else TABLE

    def runs(view: View) -> list[Experiment]:
        refined = opening.with_refined_model(view)
        return [opening.run_of(SavingRun, splits, view), opening.run_of(ActiveRun, splits, refined)]

    view = View(data=data, **opening.OPENING)
    yield f"the opening, on {corpus.title}", runs(view)
    yield "the slides", [opening.routes_of(splits, View(data=data))]
    if corpus.simulated or gatitos.on_disk_for(data):
        yield "buying words first", runs(replace(view, **opening.WORDS_FIRST))[:1]
    for lesson in LESSONS.values():
        yield f"the lesson “{lesson.title}”", LessonRun(lesson).experiments
    yield "the strategies of “Your turn”", [repeats.strategies_run(view.completion_config())]
    yield "the report at its defaults", runs(View(data=data))[:1]
