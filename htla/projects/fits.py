"""A project's fits, kept in the cache as plain arrays. Losing one costs only time.

They are not in the project's file, since commands that only read must leave that as it is.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

from htla.active import storage
from htla.active.learner import ActiveLearner
from htla.active.query import Item
from htla.active.strategies import BASELINE
from htla.completion.solution import Factors, StepCallback
from htla.compute.cache import Store
from htla.datasets.task import make_task
from htla.errors import InputError
from htla.folders import cache_folder
from htla.models.calibration import probabilities
from htla.models.featurized import FeaturizedTask
from htla.models.linear import UNUSED, LinearClassifier
from htla.models.training import Completed, FoldCallback
from htla.numerics import Floats, Labels
from htla.projects.signals import MIN_PAIRS, Signals, measure
from htla.projects.state import ProjectState

MAX_BYTES = 1_000_000_000

# Called with the title of each stage. It returns the solver's callback, which may raise to stop.
StageCallback = Callable[[str], StepCallback]


class ZeroCompletion(InputError):
    """Nothing can be predicted, though `status` still has counts to give."""


class TargetFit(NamedTuple):
    """All that is known of the target documents, so that labelling them needs no features."""

    classes: Labels
    scores: Floats
    coverage: Floats
    held_out: Floats  # This and the next two are a `Calibration`.
    held_out_thresholds: Floats
    scale: float
    thresholds: Floats
    shares: Floats
    converged: bool
    several: bool

    @classmethod
    def of(cls, learner: ActiveLearner, on_fold: FoldCallback = lambda *_: None) -> "TargetFit":
        fitted = learner.classifier()
        return cls(
            fitted.classes,
            fitted.target_scores,
            learner.predictor().coverage(learner.labels.labels),
            *learner.calibration(on_fold),
            fitted.thresholds,
            learner.trainer().target_shares(learner.labels),
            learner.summary.converged,
            fitted.several,
        )

    def probabilities(self) -> Floats:
        return probabilities(self.scale * (self.scores + self.thresholds), self.several)

    def held_out_probabilities(self) -> Floats:
        return probabilities(self.scale * (self.held_out + self.held_out_thresholds), self.several)


Stored = TypeVar("Stored", bound=tuple[Any, ...] | None)


class Fits:
    """The fits to one state of a project. Each is computed only if the cache lacks it."""

    def __init__(
        self, state: ProjectState, stage: StageCallback, earlier: "Fits | None" = None
    ) -> None:
        self.state, self.stage = state, stage
        self._store: Store = (
            earlier._store if earlier else Store(cache_folder() / "fits", MAX_BYTES)
        )
        self._task_key = _digest(state.digest, state.settings.offer_labelled, state.several)
        self._featurized: FeaturizedTask | None = None
        if earlier and earlier._task_key == self._task_key:
            self._featurized = earlier._featurized

        self.items: dict[int, Item] = {i: row for row, i in enumerate(state.sources)}
        self.items |= {i: state.rows[i].source for i in state.terms}
        self._pairs = {item: text for i, item in self.items.items() if (text := state.current(i))}
        config, seed = state.settings.learner.for_fit(), state.settings.seed
        for_pairs = repr(replace(config, recall=()))
        self._pairs_key = _digest(self._task_key, for_pairs, seed, [*self._pairs.items()])
        labels, sample, given = state.target_labels
        self._key = _digest(self._pairs_key, config.recall, labels, sorted(sample), sorted(given))

    @cached_property
    def learner(self) -> ActiveLearner:
        """The learner with all that the project has, and so with the same picks as `htla run`."""
        state, settings = self.state, self.state.settings
        if not self._featurized:
            self.stage(f"Counting the words of {len(state.documents):,} documents")
            task, _, _ = make_task(state.documents, state.several, settings.in_pool)
            self._featurized = FeaturizedTask(task)
        learner = ActiveLearner(self._featurized, state.config, settings.seed)
        skipped = (self.items[i] for i in state.skipped if i in self.items)
        return learner.receive(self._pairs).with_labels(state.target_labels).skip(skipped)

    @cached_property
    def completed(self) -> ActiveLearner:
        """That learner, with its completion."""

        def fit() -> Completed:
            return self.learner.completed(self.stage("Fitting the translations"))

        return self.learner.with_fit(self._stored(Completed, self._pairs_key, fit))

    @cached_property
    def trained(self) -> ActiveLearner:
        """That learner, with its classifier too."""
        if not self.state.is_taught:
            raise InputError("Nothing links the languages yet: add some translations first.")
        if not self.completed.svm:
            raise ZeroCompletion("The completion is zero: γ or μ erases every word. Lower it.")

        def fit() -> LinearClassifier:
            self.stage("Fitting the classifier")
            return self.completed.classifier()

        classifier = self._stored(LinearClassifier, self._key, fit)
        return self.completed.with_fit(classifier)

    @cached_property
    def target(self) -> TargetFit:
        return self._stored(TargetFit, self._key, lambda: TargetFit.of(self.trained, self._on_fold))

    def signals(self) -> Signals | None:
        """What they mean is measured only for one label a document, and with no recall."""
        state = self.state
        if state.document_pairs < MIN_PAIRS or state.several or state.settings.learner.recall:
            return None
        return self._stored(Signals, self._pairs_key, lambda: measure(self.trained, self.stage))

    def proposal(self, size: int, pending: Sequence[int]) -> list[Item]:
        """The strategy's next picks, after those that are `pending`."""
        state = self.state
        needs_fit = state.translations and state.settings.strategy != BASELINE
        learner = self.completed if needs_fit else self.learner
        self.stage("Choosing the batch")
        if state.dictionary:
            learner = learner.doubting({str(self.items[i]) for i in state.dictionary})
        return learner.propose(
            state.settings.strategy, size, [self.items[i] for i in pending]
        ).items

    def stored(self, kind: type, about: object, fit: Callable[[], Stored]) -> Stored:
        """Any other fit to this state, which also depends on what it is `about`."""
        return self._stored(kind, _digest(self._key, about), fit)

    def pause(self, title: str) -> None:
        """Report a stage in which no solver runs. This is then the place to stop."""
        if on_step := self.stage(title):
            on_step(lambda: Factors.of(UNUSED, UNUSED))

    def _on_fold(self, fold: int, folds: int) -> None:
        self.pause(f"Cross-validating, fold {fold} of {folds}")

    def _stored(self, kind: type, key: str, fit: Callable[[], Stored]) -> Stored:
        if content := self._store.read(key := f"{kind.__name__} {key}"):
            return cast(Stored, storage.load(kind, content))
        self._store.write({key: storage.dump(fitted := fit())})
        return fitted


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()
