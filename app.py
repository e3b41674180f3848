"""Active rounds: accuracy against the translations bought, for each strategy.

This is the main page, for `htla` or `streamlit run app.py`. The others are in `pages/`.
"""

import time

import streamlit as st

from htla.dashboard import site
from htla.dashboard.components import files, layout, player, round_details, round_results
from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.components.runs import explorer_button, report_button
from htla.dashboard.runtime import live
from htla.dashboard.state import session
from htla.dashboard.state.comparison import SettingHistory
from htla.dashboard.state.page_settings import ROUNDS
from htla.dashboard.state.view_runs import ViewRuns


def main() -> None:
    view, splits = session.current_view(), layout.choose_corpus()
    source, target = map(escape_markdown, splits.corpus.languages)
    question = "Does choosing them (Active) beat drawing them by lot (Random)?"
    if view.buys_words:
        question = "Do a few well-chosen single words link them for less than whole documents?"
    layout.introduce(
        splits.corpus,
        f"We have labelled {source} documents and want to label {target} ones, but every "
        f"translation that links the two costs money. {question}",
        [*ROUNDS, "pin_a"],
        opening=True,
    )
    layout.choose_run(splits)

    now = time.monotonic()
    history = st.session_state.setdefault("history", SettingHistory(view.data, view.setting(), now))
    runs = ViewRuns(view, history.compared_with(view, now))
    if not all(run.complete for run in runs.works):
        live.request(runs.works)
        live.await_first(runs.curves.finished_seeds)
    round_results.show(runs)

    live.request([*runs.works, *filter(None, [runs.refined]), runs.saving])
    round_ = player.shown_round(runs)
    round_results.show_savings(runs, round_)
    round_results.show_alternatives(runs, round_)
    round_details.show(runs.curves, round_)
    with st.container(horizontal=True):
        files.csv_button(runs.curves, "results", wait=True)
        report_button(view)
        explorer_button(runs.saving)
    if {"mmd", "design"} <= set(view.strategy):
        st.caption(
            "Active (ours) chooses its first batch, while Active (paper) draws its first by lot, "
            "and that accounts for part of the gap between them."
        )
    layout.credit(splits, runs.curves.lexicon)


if __name__ == "__main__":
    site.run(main)
