"""What pages have the workers compute besides experiments: single calls of a function."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from htla.completion.solution import StepCallback
from htla.compute import worker
from htla.compute.experiment import Experiment, Request
from htla.compute.job import Earlier, Job, JobResult
from htla.compute.splits import Splits
from htla.datasets import Corpus
from htla.datasets.corpus import fixed_content
from htla.experiments import few_shot, map_layout
from htla.experiments.active_run import ActiveRunJob
from htla.projects.file import ProjectFile
from htla.projects.project import Project
from htla.settings import ExperimentConfig, SamplingConfig
from htla.teaching.inspection import Batches
from htla.weighting.forms import Weighting
from htla.weighting.learning import learn

_NO_DATA = Splits(Corpus("", "", "", ("", ""), False, fixed_content([])))


@dataclass(frozen=True, eq=False)
class _FunctionJob(Job):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    takes_splits: bool
    affinity: Hashable = None
    seed: int = 0
    is_cacheable = False

    def compute(self, splits: Splits, earlier: Earlier, on_step: StepCallback) -> JobResult:
        arguments = (splits, *self.arguments) if self.takes_splits else self.arguments
        return JobResult([], self.function(*arguments))


class Call(Experiment):
    """An experiment of one job, which calls a function. Any `splits` are its first argument."""

    def __init__(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        splits: Splits | None = None,
        affinity: Hashable = None,
    ) -> None:
        self._job = _FunctionJob(function, arguments, bool(splits), affinity or object())
        super().__init__(splits or _NO_DATA, [Request(self._job, {})], [])
        self.key, self.stage = (function, arguments, splits), "Computing"

    @property
    def result(self) -> Any:
        return self.results[self._job].details


def document_map(
    splits: Splits, job: ActiveRunJob, batches: Batches
) -> map_layout.DocumentMap | None:
    return map_layout.document_map(splits, job, batches, worker.on_step)


def learn_weighting(
    splits: Splits, sampling: SamplingConfig, form: str
) -> tuple[few_shot.TaskSample, Weighting]:
    """The first seed's g, and one test task to show it on."""
    sample = few_shot.sample_tasks(splits, sampling, ExperimentConfig.seed, 1)
    return sample._replace(learning=[]), learn(sample.learning, form)


def project_call(store: ProjectFile, method: str, **keywords: Any) -> Call:
    """The call of one of `Project`'s methods that fit."""
    return Call(_on_project, store, method, keywords, affinity=store.path)


def _on_project(store: ProjectFile, method: str, keywords: dict[str, Any]) -> Any:
    return getattr(_open(store.path, store.name), method)(stage=worker.stage, **keywords)


@lru_cache(maxsize=2)
def _open(path: Path, name: str) -> Project:
    """An open project keeps its fits, so that its next round starts from them."""
    return Project(ProjectFile(path, name))
