"""A project's fits, kept in the cache as plain arrays. Losing one costs only time.

They are not in the project's file, since commands that only read must leave that as it is.
"""

import hashlib
import io
import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from htla.active.learner import ActiveLearner, Item
from htla.completion.solution import CompletionSummary, Factors, StepCallback
from htla.compute.cache import Store
from htla.datasets.task import make_task
from htla.errors import InputError
from htla.models.featurized import FeaturizedTask
from htla.models.linear import UNUSED, LinearClassifier
from htla.models.predictor import Predictor
from htla.models.training import Trainer
from htla.numerics import Floats, Labels
from htla.projects import signals
from htla.projects.state import ProjectState
from htla.tables.files import cache_folder

MAX_BYTES = 1_000_000_000
PIECE_BYTES = 4_000_000  # A fit is stored in pieces, since writing a value copies it several times.

# Called with the title of each stage. It returns the solver's callback, which may raise to stop.
StageCallback = Callable[[str], StepCallback]


class ZeroCompletion(InputError):
    """Nothing can be predicted, though `status` still has counts to give."""


class TargetFit(NamedTuple):
    """All that is known of the target documents, so that labelling them needs no features."""

    classes: Labels
    scores: Floats
    coverage: Floats
    held_out: Floats  # The sample's cross-validated scores.
    shares: Floats
    scale: float  # From scores to probabilities.
    converged: bool


class Completed(NamedTuple):
    """A completion's `Factors`, and its summary as JSON."""

    a: Floats
    b: Floats
    gram: Floats
    summary: str


Arrays = TypeVar("Arrays", Completed, LinearClassifier, TargetFit)


class Fits:
    """The fits to one state of a project. Each is computed only if the cache lacks it."""

    def __init__(
        self, state: ProjectState, stage: StageCallback, earlier: "Fits | None" = None
    ) -> None:
        self.state, self._stage = state, stage
        self._store: Store = (
            earlier._store if earlier else Store(cache_folder() / "fits", MAX_BYTES)
        )
        self._task_key = _digest(state.digest, state.settings.offer_labelled)
        self._featurized: FeaturizedTask | None = None
        if earlier and earlier._task_key == self._task_key:
            self._featurized = earlier._featurized

        self.items: dict[int, Item] = {i: row for row, i in enumerate(state.sources)}
        self.items |= {i: state.rows[i].source for i in state.terms}
        self._pairs = {self.items[i]: state.current(i) for i in sorted(state.versions)}
        config = repr(replace(state.settings.learner, term_price=1))
        self._pairs_key = _digest(
            self._task_key, config, state.settings.seed, [*self._pairs.items()]
        )
        labels = state.target_labels
        self._key = _digest(self._pairs_key, labels.labels, sorted(labels.sample))

    def untrained(self) -> ActiveLearner:
        settings = self.state.settings
        if not self._featurized:
            self._stage(f"Counting the words of {len(self.state.documents):,} documents")
            self._featurized = FeaturizedTask(make_task(self.state.documents, settings.in_pool)[0])
        return ActiveLearner(self._featurized, settings.learner, settings.seed)

    @cached_property
    def learner(self) -> ActiveLearner:
        """The learner with all the translations, and so with the same picks as in `htla run`."""
        learner = self.untrained().with_translations(self._pairs)

        def fit() -> Completed:
            fitted = learner.refit({}, self._stage("Fitting the translations"))
            assert fitted.factors
            x = fitted.factors
            return Completed(x.a, x.b, x.gram, json.dumps(fitted.summary))

        a, b, gram, summary = self._stored(Completed, fit, self._pairs_key)
        return learner.with_fit(Factors.of(a, b, gram), CompletionSummary(*json.loads(summary)))

    @cached_property
    def _trainer(self) -> Trainer:
        return self.learner.trainer()

    @cached_property
    def predictor(self) -> Predictor:
        if not (self._pairs or self.state.label_versions):
            raise InputError("Nothing links the languages yet: add some translations first.")
        if not self.learner.svm:
            raise ZeroCompletion("The completion is zero: γ or μ erases every word. Lower it.")

        def fit() -> LinearClassifier:
            self._stage("Fitting the classifier")
            return self._trainer.fit(self.state.target_labels)

        return self.learner.predictor_of(self._stored(LinearClassifier, fit, self._key))

    @cached_property
    def target(self) -> TargetFit:
        def fit() -> TargetFit:
            predictor, labels = self.predictor, self.state.target_labels
            trainer, (classes, scores, *_) = self._trainer, predictor.classifier
            held_out, scale = trainer.calibrate(predictor.classifier, labels, self._on_fold)
            return TargetFit(
                classes,
                scores,
                predictor.coverage(labels.labels),
                held_out,
                trainer.target_shares(labels).shares,
                scale,
                predictor.summary.converged,
            )

        return self._stored(TargetFit, fit, self._key)

    def signals(self) -> signals.Signals | None:
        if self.state.document_pairs < signals.MIN_PAIRS:
            return None
        key = f"signals {self._pairs_key}"
        if (stored := self._store.get(key)) is None:
            label_free = self.learner.predictor_of(self._trainer.label_free)
            stored = signals.measure(self.learner, label_free, self._stage) or ()
            self._store.put({key: stored})
        return signals.Signals(*stored) if stored else None

    def _on_fold(self, fold: int, folds: int) -> None:
        if on_step := self._stage(f"Cross-validating, fold {fold} of {folds}"):
            # No solver runs here, so this is the place to stop.
            on_step(lambda: Factors.of(UNUSED, UNUSED))

    def _stored(self, kind: type[Arrays], fit: Callable[[], Arrays], key: str) -> Arrays:
        key = f"{kind.__name__} {key}"
        pieces = [self._store.get(name) for name in self._store.get(key) or ()]
        if pieces and all(pieces):
            return kind(*_decode(pieces))
        fitted = fit()
        named = {f"{key} {number}": piece for number, piece in enumerate(_encode(fitted))}
        self._store.put({**named, key: list(named)})
        return fitted


def _encode(arrays: Iterable[Any]) -> list[str]:
    np.savez(file := io.BytesIO(), *arrays)
    content = file.getbuffer()
    starts = range(0, len(content), PIECE_BYTES)
    return [b64encode(content[start : start + PIECE_BYTES]).decode() for start in starts]


def _decode(pieces: Iterable[str]) -> list[Any]:
    with np.load(io.BytesIO(b"".join(map(b64decode, pieces)))) as arrays:
        return [array if array.ndim else array.item() for array in arrays.values()]


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()
