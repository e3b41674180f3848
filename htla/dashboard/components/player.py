"""Where a visitor is in the rounds, and the buttons that move them."""

import time
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from htla.dashboard.state import session
from htla.dashboard.state.view import limits

DWELL_SECONDS = 1.2  # How long Play shows a round at the least.


class Curves(NamedTuple):
    corpus: str
    setting: str
    means: pd.DataFrame
    since: float


@dataclass
class Player:
    """Whether the rounds are playing, and the curves that are and were on screen."""

    playing: bool = False
    moved_at: float = 0.0
    shown: Curves | None = None
    before: Curves | None = None  # The last setting's curves, for the faint lines.

    @property
    def round(self) -> int:
        return session.current_view().round

    def go(self, round_: int, playing: bool = False) -> None:
        self.playing, self.moved_at = playing, time.monotonic()
        if (round_ := min(max(round_, 1), limits("round")["max_value"])) != self.round:
            session.change(round=round_)

    def reset(self) -> None:
        self.go(1)
        self.before = None

    def is_due(self) -> bool:
        return self.playing and time.monotonic() - self.moved_at >= DWELL_SECONDS

    def remember(self, corpus: str, setting: str, curves: pd.DataFrame) -> None:
        """Note what is on screen. When the setting changes, that becomes `before`."""
        last, now = self.shown, time.monotonic()
        if last and (last.corpus, last.setting) == (corpus, setting):
            self.shown = last._replace(means=curves)
            return
        # A setting that a slider only passed through is not the one to compare with.
        if last and not last.means.empty and (now - last.since >= DWELL_SECONDS or not self.before):
            self.before = last
        if self.before and (self.before.corpus != corpus or self.before.setting == setting):
            self.before = None
        self.shown = Curves(corpus, setting, curves, now)


def player_buttons(player: Player, last: int) -> None:
    """Back, Step, Play, Pause and Reset. Each reads the round late, so two clicks go two steps."""
    at_start, at_end = player.round == 1, player.round == last
    for label, icon, disabled, on_click in (
        ("Back", "skip_previous", at_start, lambda: player.go(player.round - 1)),
        ("Step", "skip_next", at_end, lambda: player.go(player.round + 1)),
        ("Play", "play_arrow", at_end or player.playing, lambda: player.go(player.round + 1, True)),
        ("Pause", "pause", not player.playing, lambda: player.go(player.round)),
        ("Reset", "replay", False, player.reset),
    ):
        emphasis: Any = "primary" if label == "Step" else "secondary"
        icon = f":material/{icon}:"
        st.button(label, icon=icon, type=emphasis, disabled=disabled, on_click=on_click)
