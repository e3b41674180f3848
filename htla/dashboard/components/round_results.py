"""The main page's results, which are drawn again as they arrive."""

from functools import partial
from typing import Any

import streamlit as st

from htla.active.strategies import BASELINE, LABELS, STRATEGIES, buys_words
from htla.analysis.curves import Curves
from htla.analysis.intervals import basis
from htla.dashboard.components import controls, widgets
from htla.dashboard.components.elements import Notices, escape_markdown, slot
from htla.dashboard.components.player import player
from htla.dashboard.runtime import live
from htla.dashboard.state import opening, session
from htla.dashboard.state.view_runs import ViewRuns
from htla.datasets.metrics import NOUNS
from htla.datasets.words import lexicons
from htla.reporting import round_text
from htla.settings import DMMC, LearnerConfig
from htla.wording import capitalized


def show(runs: ViewRuns) -> None:
    """The first screen: the sentence, the chart, and what the last change did."""
    view, notices, chart = session.current_view(), Notices(), player(runs)

    def draw() -> None:
        figure, texts, messages = runs.drawing()
        chart.draw(figure, rounds=texts, change=_change(runs))
        notices.show(messages)

    live.keep_drawing(draw, runs.version)
    with st.container(horizontal=True, vertical_alignment="center", key="status"):
        status = st.container().empty()
        live.keep_drawing(partial(_status, status, runs), lambda: live.status_of(runs.works))
        st.button(
            "Pin",
            on_click=lambda: session.change(pin_a=view.setting()),
            icon=":material/keep:",
            help="Compare with this setting from now on, in place of the previous one.",
            type="tertiary",
        )
        if view.pin_a:
            widgets.button("Unpin", {"pin_a": None}, type="tertiary")


def _change(runs: ViewRuns) -> str:
    view = session.current_view()
    if runs.before:
        return f"Changed {runs.changes}."
    if view.pin_a:
        return "Pinned. Move a slider to compare with this setting."
    return f"Move γ, μ or λ to see what it does to the {NOUNS[runs.metric]}."


def _status(place: Any, runs: ViewRuns) -> None:
    seeds, finished = runs.curves.plan.seeds, len(runs.curves.finished_seeds())
    if finished < seeds or live.has_failed():
        progress = runs.curves.progress()
        text = f"{finished} of {seeds} seeds ready: {progress}"
        live.show_status(place, progress.share, text)
        return
    about = f"{capitalized(basis(seeds))}, for {round_text.model_name(runs.curves.config.model)}"
    place.caption(f"{about}. A seed is one repeat of the experiment.")


def show_alternatives(runs: ViewRuns, round_: int) -> None:
    """The other model, the other purchase, and the other axes."""
    view = session.current_view()
    with st.container(horizontal=True, vertical_alignment="center"):
        _model(runs, round_)
    with st.container(horizontal=True, vertical_alignment="center"):
        _choose_purchase()
        if view.lexicon_name() == lexicons.ALIGNED:
            controls.offer_dictionary()
        controls.choose_metric(runs.own_metric)
        if not (view.buys_words or LABELS in view.strategy):
            widgets.control("axis", label_visibility="collapsed")


def _choose_purchase() -> None:
    """The click between buying documents and buying words first."""
    view = session.current_view()

    def change(**values: object) -> None:
        st.session_state.pop("history", None)  # So much changes that a comparison would be noise.
        session.change(**values)

    if not view.buys_words:
        label, about = "Buy words first", "We recommend it: single words are the cheapest start."
        st.button(label, type="primary", help=about, on_click=change, kwargs=opening.WORDS_FIRST)
    else:
        st.button("Buy only documents", on_click=change, kwargs=opening.DOCUMENTS_ONLY)


def _model(runs: ViewRuns, round_: int) -> None:
    view, place, refined = session.current_view(), slot("model"), runs.refined
    if not refined:
        place.markdown(
            "**This is our refined model.** γ, μ and λ matter less here: they shape only the "
            "completion, and this model learns mostly from the words themselves."
        )
        widgets.button("Use the paper's model", {"model": DMMC})
        return

    def draw() -> None:
        lead = ""
        if refined.complete:
            paper, ours = (
                Curves(run.records(), metric=runs.metric) for run in (runs.curves, refined)
            )
            lead = round_text.refined_summary(paper, ours, view.strategy[-1], round_)
        lead = escape_markdown(lead) or "Our refined one is not measured yet."
        place.markdown(f"**This is the paper's model.** {lead}")

    live.keep_drawing(draw, lambda: (runs.curves.complete, refined.complete))
    widgets.button("Use the refined model", {"model": LearnerConfig.model})


def show_savings(runs: ViewRuns, round_: int) -> None:
    """Each active strategy's gain over random in this round, and its saving."""
    view = session.current_view()
    active = [name for name in reversed(view.strategy) if name != BASELINE]
    if BASELINE not in view.strategy or not active:
        st.caption("Choose Random and an active strategy to see the gain and the saving.")
        return
    for name, column in zip(active, st.columns(len(active)), strict=True):
        place = column.container(border=True, key=f"comparison-{name}").empty()
        live.keep_drawing(
            partial(_saving, place, runs, name, round_),
            lambda: (runs.curves.complete, runs.saving.complete),
        )


def _saving(place: Any, runs: ViewRuns, name: str, round_: int) -> None:
    view, gain, saving, is_settled = session.current_view(), None, None, runs.saving.complete
    if is_settled or runs.curves.complete:
        curves = runs.saving.curves() if is_settled else Curves(runs.curves.records())
        if (measured := curves.gain(name, round_)).seeds:
            gain, saving = measured, curves.savings(round_).get(name) if is_settled else None
    unit = "" if runs.metric == runs.own_metric == "accuracy" else f", in {NOUNS[runs.own_metric]}"
    if buys_words([name]) and view.lexicon_name() == lexicons.ALIGNED:
        unit += ", with aligned words"
    bought = "words" if view.buys_words else "translations"
    bought = "money" if LABELS in view.strategy else bought
    when = "in this round" if bought == "translations" else "at the same cost"
    with place.container(gap="xxsmall"):
        st.markdown(f"**{STRATEGIES[name].title}** against Random in round {round_}{unit}")
        left, right = st.columns(2)
        left.metric(
            "Gain in points",
            gain and str(gain),
            help=f"Its {NOUNS[runs.own_metric]} minus Random's {when}, on the same splits.",
        )
        right.metric(
            f"{bought.capitalize()} saved",
            saving and saving.multiple.brief,
            help=f"The multiple of its {bought} that Random needs for the same mean. "
            "Below 1×, Random needs less.",
        )
        if gain and gain.value == gain.low == gain.high == 0:
            st.caption(f"The same as Random on all {gain.seeds} seeds.")
        elif gain:
            pending = "" if is_settled else "The saving is not measured yet."
            saved = round_text.saving_summary(curves, saving) if saving else pending
            st.caption(f"The gain is {gain.against()}. {escape_markdown(saved)}")
        if saving:
            st.caption(round_text.across_tasks_summary(curves, name, saving.noun))
