"""The fits that are no experiment's, as functions for a worker to call."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from htla.dashboard.runtime.demand import Call as Call
from htla.dashboard.runtime.worker import Context
from htla.experiments import few_shot, map_layout
from htla.experiments.active_run import ActiveRunJob
from htla.projects.file import ProjectFile
from htla.projects.project import Project
from htla.settings import CompletionConfig, ExperimentConfig, SamplingConfig
from htla.teaching import inspection, repeats
from htla.teaching.inspection import YOU, Batches, RoundInspection, Rounds
from htla.weighting.forms import Weighting
from htla.weighting.learning import learn


def document_map(
    context: Context, job: ActiveRunJob, batches: Batches
) -> map_layout.DocumentMap | None:
    return map_layout.document_map(context.splits, job, batches, context.on_step)


def inspect_round(_: Context, rounds: Rounds) -> RoundInspection:
    return RoundInspection(rounds)


def matching_over_seeds(_: Context, rounds: Rounds) -> pd.DataFrame:
    return repeats.matching_accuracies(rounds)


def manual_curve(_: Context, config: CompletionConfig, batches: Batches) -> pd.DataFrame:
    """The accuracy after each of a visitor's own batches."""
    learners = inspection.run_rounds(Rounds(config, YOU, len(batches), batches))[1:]
    rows = [(len(learner.translations), inspection.accuracy_of(learner)) for learner in learners]
    return pd.DataFrame(rows, columns=["pairs", "accuracy"], dtype=float)


def learn_weighting(
    context: Context, sampling: SamplingConfig, form: str
) -> tuple[few_shot.TaskSample, Weighting]:
    """The first seed's g, and one test task to show it on."""
    sample = few_shot.sample_tasks(context.splits, sampling, ExperimentConfig.seed, 1)
    return sample._replace(learning=[]), learn(sample.learning, form)


def project_call(store: ProjectFile, method: str, **keywords: Any) -> Call:
    """The call of one of `Project`'s methods that fit."""
    return Call(on_project, (store, method, keywords), affinity=store.path)


def on_project(context: Context, store: ProjectFile, method: str, keywords: dict[str, Any]) -> Any:
    """The result of one of `Project`'s methods that fit."""
    return getattr(_open(store.path, store.name), method)(stage=context.stage, **keywords)


@lru_cache(maxsize=2)
def _open(path: Path, name: str) -> Project:
    """An open project keeps its fits, so that its next round starts from them."""
    return Project(ProjectFile(path, name))
