"""What visitors share, keyed by settings and content digests. None of it says who asked."""

import threading
from collections import deque
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import streamlit as st

from htla import corpora
from htla.dashboard import state
from htla.dashboard.view import Setting, limits
from htla.settings import Learner, Simulation
from htla.studies.agenda import Agenda
from htla.studies.batch import Batch
from htla.studies.splits import Splits
from htla.studies.study import Study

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


def splits_of(setting: Setting) -> Splits:
    """The chosen corpus, under this setting's simulator controls."""
    data = state.current().data
    if table := state.tables().get(data):
        return splits_for(table)
    key = data, setting.simulation_on(data)
    if not (splits := _in_use.get(key)):
        splits = _in_use[key] = _read(*key)
    return splits


def splits_for(corpus: corpora.Corpus) -> Splits:
    return _shared((corpus.spec, corpus.content.key), lambda: Splits(corpus, keep=MOST_SEEDS))


@st.cache_resource(max_entries=6, show_spinner="Reading the documents…")
def _read(spec: str, simulation: Simulation) -> Splits:
    return Splits(corpora.load(spec, simulation), keep=MOST_SEEDS)


def study_of(splits: Splits, parameters: Learner, k: int) -> Study:
    key = splits.corpus.spec, splits.corpus.content.key, parameters, k
    return _shared(key, lambda: Study(splits, parameters, k))


def agenda_of(setting: Setting, round_: int) -> Agenda:
    """The chosen strategies and seeds, under this setting."""
    view = state.current()
    study = study_of(splits_of(setting), setting.learner_on(view.data), setting.k)
    return Agenda(study, view.strategy, range(view.seeds), round_)


def like(batch: Batch) -> Batch:
    """The batch that wants the same, if there is one already."""
    corpus = batch.splits.corpus
    wanted = tuple((cell, *tags.items()) for cell, tags, _ in batch.wanted)
    return _shared((corpus.spec, corpus.content.key, wanted), lambda: batch)
