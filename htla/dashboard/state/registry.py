"""What visitors share, keyed by settings and content digests. None of it says who asked."""

import threading
from collections.abc import Callable, Hashable
from operator import attrgetter
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import streamlit as st
from cachetools import LRUCache, cached

from htla import datasets
from htla.compute.cache import Cache
from htla.compute.experiment import Experiment
from htla.compute.splits import Splits
from htla.dashboard.runtime.calls import Call
from htla.dashboard.state import opening, session
from htla.dashboard.state.opening import Run
from htla.dashboard.state.view import View
from htla.folders import cache_folder
from htla.settings import SimulatorConfig

AnyExperiment = TypeVar("AnyExperiment", bound=Experiment)
Value = TypeVar("Value")

# Whatever a visitor is using is found, even after many others have been asked for.
_in_use: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
_latest: LRUCache[Hashable, Any] = LRUCache(32)
_lock = threading.Lock()


@cached({}, key=cache_folder, lock=threading.Lock())
def cache() -> Cache:
    return Cache()


def _shared(key: Hashable, create: Callable[[], Value]) -> Value:
    value: Value = _in_use.get(key) or create()
    with _lock:
        value = _latest[key] = _in_use.setdefault(key, value)
    return value


def experiment(requested: AnyExperiment) -> AnyExperiment:
    """The shared experiment with these jobs, holding whatever the cache has of them."""
    shared = _shared(requested.key, lambda: requested)
    shared.recall(cache())
    return shared


def run(kind: type[Run], view: View) -> Run:
    """Likewise, the run that this view stands for."""
    splits = splits_of(view)
    key: tuple[Any, ...] = (
        kind,
        splits,
        view.strategy,
        opening.plan_of(view),
        view.learner_config(),
        view.lexicon_name(),
        view.prices(),
    )
    shared = _shared(key, lambda: opening.run_of(kind, splits, view))
    shared.recall(cache())
    return shared


def call(function: Callable[..., Any], *arguments: Hashable, splits: Splits | None = None) -> Call:
    """The shared call of a function, which a worker must be able to import."""
    return experiment(Call(function, *arguments, splits=splits))


def splits_of(view: View) -> Splits:
    """The view's corpus, under its simulator controls."""
    if table := session.tables().get(view.data):
        return corpus_splits(table)
    key = view.data, view.simulation_on(view.data)
    return _shared(key, lambda: _read(*key))


@cached(LRUCache(8), key=attrgetter("spec", "content.key"), lock=threading.Lock())
def corpus_splits(corpus: datasets.Corpus) -> Splits:
    return Splits(corpus)


@st.cache_resource(max_entries=6, show_spinner="Reading the documents…")
def _read(spec: str, simulation: SimulatorConfig) -> Splits:
    return Splits(datasets.load(spec, simulation))
