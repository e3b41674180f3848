"""What visitors share, keyed by settings and content digests. None of it says who asked."""

import threading
from collections.abc import Hashable, Sequence
from operator import attrgetter
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import streamlit as st
from cachetools import LRUCache, cached

from htla import datasets
from htla.config import ExperimentConfig, SimulatorConfig
from htla.dashboard.state import session
from htla.dashboard.state.view import RunSetting, limits
from htla.datasets.storage import cache_folder
from htla.experiments.active_run import ActiveRun
from htla.experiments.engine.cache import Cache
from htla.experiments.engine.experiment import Experiment
from htla.experiments.splits import Splits

AnyExperiment = TypeVar("AnyExperiment", bound=Experiment)
Run = TypeVar("Run", bound=ActiveRun)

MAX_SEEDS = limits("seeds")["max_value"]

# Splits that a visitor is using are found here, even after many others have been read.
_splits_in_use: WeakValueDictionary[Hashable, Splits] = WeakValueDictionary()
_experiments: LRUCache[Hashable, Any] = LRUCache(16)
_lock = threading.Lock()


@cached({}, key=cache_folder, lock=threading.Lock())
def cache() -> Cache:
    return Cache()


def experiment(requested: AnyExperiment) -> AnyExperiment:
    """The shared experiment with these jobs, holding whatever the cache has of them."""
    with _lock:
        shared: AnyExperiment = _experiments.get(requested.key) or requested
        _experiments[requested.key] = shared
    shared.recall(cache())
    return shared


def splits_of(setting: RunSetting) -> Splits:
    """The chosen corpus, under this setting's simulator controls."""
    data = session.current_view().data
    if table := session.tables().get(data):
        return corpus_splits(table)
    key = data, setting.simulation_on(data)
    return _splits_in_use.get(key) or _splits_in_use.setdefault(key, _read(*key))


@cached(LRUCache(8), key=attrgetter("spec", "content.key"), lock=threading.Lock())
def corpus_splits(corpus: datasets.Corpus) -> Splits:
    return Splits(corpus, keep=MAX_SEEDS)


@st.cache_resource(max_entries=6, show_spinner="Reading the documents…")
def _read(spec: str, simulation: SimulatorConfig) -> Splits:
    return Splits(datasets.load(spec, simulation), keep=MAX_SEEDS)


def run(kind: type[Run], setting: RunSetting, rounds: int, strategies: Sequence[str] = ()) -> Run:
    """The shared run of this setting, on the chosen corpus, seeds and, by default, strategies."""
    view = session.current_view()
    plan = ExperimentConfig(setting.k, rounds, seeds=view.seeds)
    config = setting.learner_config(view.data)
    return experiment(kind(splits_of(setting), strategies or view.strategy, plan, config))
