"""What is kept between reruns, keyed by settings and content digests."""

import streamlit as st

from htla import corpora
from htla.settings import Parameters, Simulation
from htla.studies.splits import Splits
from htla.studies.study import Study

MOST_SEEDS = 30


@st.cache_resource(max_entries=6, show_spinner="Reading the documents…")
def splits_of(spec: str, simulation: Simulation) -> Splits:
    return Splits(corpora.load(spec, simulation), keep=MOST_SEEDS)


def study_of(splits: Splits, parameters: Parameters, k: int) -> Study:
    return _study(splits.corpus.spec, splits.corpus.content.digest, parameters, k, splits)


@st.cache_resource(max_entries=8, show_spinner=False)
def _study(spec: str, digest: str, parameters: Parameters, k: int, _splits: Splits) -> Study:
    return Study(_splits, parameters, k)
