"""What visitors share, keyed by settings and content digests. None of it says who asked."""

import threading
from collections import deque
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import streamlit as st

from htla import datasets
from htla.config import LearnerConfig, SimulatorConfig
from htla.dashboard.state import session
from htla.dashboard.state.view import RunSetting, limits
from htla.experiments.agenda import Agenda
from htla.experiments.engine.experiment import Experiment
from htla.experiments.splits import Splits
from htla.experiments.study import Study

Shared = TypeVar("Shared")
MOST_SEEDS = limits("seeds")["max_value"]

# Whatever a visitor is using stays, however many visitors there are; so do the latest few others.
_in_use: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
_latest: deque[Any] = deque(maxlen=8)
_lock = threading.Lock()


def _shared(key: Hashable, make: Callable[[], Shared]) -> Shared:
    with _lock:
        found: Shared = _in_use.get(key) or make()
        _in_use[key] = found
        if found in _latest:
            _latest.remove(found)
        _latest.append(found)
    return found


def splits_of(setting: RunSetting) -> Splits:
    """The chosen corpus, under this setting's simulator controls."""
    data = session.current_view().data
    if table := session.tables().get(data):
        return splits_for(table)
    key = data, setting.simulation_on(data)
    if not (splits := _in_use.get(key)):
        splits = _in_use[key] = _read(*key)
    return splits


def splits_for(corpus: datasets.Corpus) -> Splits:
    return _shared((corpus.spec, corpus.content.key), lambda: Splits(corpus, keep=MOST_SEEDS))


@st.cache_resource(max_entries=6, show_spinner="Reading the documents…")
def _read(spec: str, simulation: SimulatorConfig) -> Splits:
    return Splits(datasets.load(spec, simulation), keep=MOST_SEEDS)


def study_of(splits: Splits, parameters: LearnerConfig, k: int) -> Study:
    key = splits.corpus.spec, splits.corpus.content.key, parameters, k
    return _shared(key, lambda: Study(splits, parameters, k))


def agenda_of(setting: RunSetting, round_: int) -> Agenda:
    """The chosen strategies and seeds, under this setting."""
    view = session.current_view()
    study = study_of(splits_of(setting), setting.learner_config(view.data), setting.k)
    return Agenda(study, view.strategy, range(view.seeds), round_)


def like(batch: Experiment) -> Experiment:
    """The batch that wants the same, if there is one already."""
    corpus = batch.splits.corpus
    wanted = tuple((cell, *tags.items()) for cell, tags, _ in batch.wanted)
    return _shared((corpus.spec, corpus.content.key, wanted), lambda: batch)
