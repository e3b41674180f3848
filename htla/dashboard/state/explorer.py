"""The explorer file that a visitor has asked for, from their click until they move on."""

from functools import cached_property

import streamlit as st

from htla.config import SimulatorConfig
from htla.dashboard.state import shared
from htla.experiments.active_run import ActiveRun
from htla.experiments.variations import runs_of, variations
from htla.reporting.explorer import explorer_file


class ExplorerRequest:
    """A run's variations, shared with other visitors, and their file once they are complete."""

    def __init__(self, run: ActiveRun, simulation: SimulatorConfig) -> None:
        self.run, self._simulation, self._varied = run, simulation, variations(run)
        for runs in self._varied.values():
            runs |= {
                value: shared.experiment(each) for value, each in runs.items() if each is not run
            }
        self.works = runs_of(self._varied)

    @cached_property
    def file(self) -> bytes:
        return explorer_file(self.run, self._varied, self._simulation).encode()


def start(run: ActiveRun, simulation: SimulatorConfig) -> None:
    st.session_state.explorer = ExplorerRequest(run, simulation)


def cancel() -> None:
    st.session_state.pop("explorer", None)


def requested(run: ActiveRun) -> ExplorerRequest | None:
    """The request for this run. One for another run is dropped."""
    request: ExplorerRequest | None = st.session_state.get("explorer")
    if request and request.run is run:
        return request
    cancel()
    return None


def works(run: ActiveRun) -> list[ActiveRun]:
    """What a page that shows this run must ask the workers for, besides its own results."""
    return request.works if (request := requested(run)) else []
