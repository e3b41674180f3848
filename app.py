"""Active rounds: step through the rounds, and watch the accuracy grow.

This is the main page, for `htla` or `streamlit run app.py`. The others are in `pages/`.
"""

import math
from functools import partial

import streamlit as st

from htla.analysis.savings import LastRoundSavingRun
from htla.dashboard import site
from htla.dashboard.components import layout, round_results, runs
from htla.dashboard.components.elements import csv_button, escape_markdown
from htla.dashboard.components.player import Player, player_buttons
from htla.dashboard.runtime import live
from htla.dashboard.state import session, shared


def main() -> None:
    view, splits = session.current_view(), layout.choose_corpus()
    source, target = map(escape_markdown, splits.corpus.languages)
    layout.introduce(
        splits.corpus,
        f"We have labelled {source} documents and want to label {target} ones, "
        "but every translation that links the two languages costs money. Each round buys a few, "
        "and the chart shows whether choosing them well beats drawing them by lot.",
    )
    layout.choose_run(splits)

    pool = len(layout.first_split(splits).task.pool)
    last_round = min(view.rounds, math.ceil(pool / view.k))
    player = st.session_state.setdefault("player", Player())
    if view.round >= last_round:
        player.go(last_round)
    run = shared.run(LastRoundSavingRun, view, view.round)
    work = partial(runs.compute_ahead, run, last_round)
    worker = live.start(run, work)
    on_timer = player.playing or bool(worker.if_running())

    with st.container(horizontal=True, vertical_alignment="center"):
        player_buttons(player, last_round)
        st.markdown(f"**Round {view.round} of {last_round}**", width="stretch")
        runs.pin_button()
        csv_button(lambda: run.result().records, "results")
        runs.report_button(run, disabled=on_timer or bool(worker.error))

    def draw() -> None:
        if player.is_due() and run.curves_complete():
            player.go(view.round + 1, playing=True)
            st.rerun()
        budget = min(view.k * last_round, pool)
        round_results.show(run, live.worker_for(run, work), player, budget)

    live.keep_drawing(
        draw, lambda: live.worker_for(run, work).if_running(), on_timer, player.playing
    )
    st.caption(
        "Active (ours) chooses its first batch, while Active (paper) draws its first by lot, "
        "and that accounts for part of the gap between them."
    )
    layout.credit(splits)


if __name__ == "__main__":
    site.run(main)
