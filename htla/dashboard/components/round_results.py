"""The main page's chart and sentences, which are redrawn as results arrive."""

import streamlit as st

from htla import datasets
from htla.active.strategies import BASELINE, STRATEGIES, buys_words
from htla.analysis.across_tasks import across_tasks
from htla.analysis.intervals import gain
from htla.config import DMMC, LearnerConfig
from htla.dashboard.components import browser_input, widgets
from htla.dashboard.components.elements import plot, warn
from htla.dashboard.runtime import live
from htla.dashboard.state import opening, session
from htla.dashboard.state.view import AXES
from htla.dashboard.state.view_runs import ViewRuns, curves_of
from htla.datasets.metrics import METRICS
from htla.datasets.words import gatitos
from htla.reporting import summaries, warnings
from htla.reporting.charts.accuracy import accuracy_chart

CHART_HEIGHT = 350


def show(runs: ViewRuns) -> None:
    view, run = session.current_view(), runs.curves

    def news() -> tuple[bool, object]:
        return live.request(runs.works).running, runs.drawable()

    drawn = on_timer, _ = news()
    records, means = curves_of(run, metric := view.metric)
    result = runs.saving.result() if runs.saving.complete else None
    references, by_cost = result.reference_scores[metric] if result else {}, view.axis == "cost"
    savings = {}
    if result and view.buys_words:
        means = result.curves(metric)
        savings = result.savings(runs.round) if metric == "accuracy" else {}
    # The chart is drawn before the text above it, since that is what a visitor waits for.
    above, (left, right) = st.container(), st.columns([7, 3])
    with left, st.container(key="revealed"):
        figure = accuracy_chart(
            means,
            budget=runs.budget,
            references=references,
            shown_round=runs.round,
            before=curves_of(runs.before, metric).means if runs.before else None,
            before_name="Pinned setting" if view.pin_a or view.pin_b else "Previous setting",
            simulated=run.splits.corpus.simulated,
            aligned=warnings.is_aligned(records),
            metric=metric,
            by_cost=by_cost,
        )
        x = "cost in words" if by_cost or view.buys_words else "number of translated pairs"
        plot(figure, "accuracy", f"{METRICS[metric]} against the {x}", CHART_HEIGHT)
        browser_input.stepper(
            "round", runs.round, runs.last_round, browser_input.PLAYER, noun="Round"
        )
    with above:
        warn([] if records.empty else warnings.of_rounds(records, view.rounds))
        answer = summaries.curve_summary(records[records["round"] <= runs.round], metric, savings)
        with st.container(key="answer"), st.container(key="reading"):
            st.markdown(f"**{answer or 'No round has an accuracy yet.'}**")
    with right.container(gap="xsmall"):
        if warnings.is_aligned(records):
            _offer_dictionary()
        with st.container(border=True, key="change", gap="xsmall"):
            _change(runs)
        with st.container(border=True, key="model", gap="xsmall"):
            _model(runs)
        _choose_purchase()
        with st.container(horizontal=True, gap="xsmall"):
            widgets.segments("metric", "Measure", METRICS, label_visibility="collapsed")
            if not view.buys_words:
                widgets.segments("axis", "Horizontal axis", AXES, label_visibility="collapsed")
    with left, st.container(key="status"):
        # Only the status is on the timer, so the charts are redrawn only when they change.
        live.keep_drawing(lambda: _status(runs), on_timer, lambda: news() != drawn)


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


def _offer_dictionary() -> None:
    """A button to the corpus's first pair that GATITOS has, preferably one that is on disk."""
    view = session.current_view()
    family = view.data.partition(":")[0]
    specs = [spec for spec in gatitos.PAIRS if spec.startswith(f"{family}:")]
    if not specs or view.data in specs:
        return
    other = next((spec for spec in specs if datasets.find(spec)[1].on_disk()), specs[0])

    def move() -> None:
        view.move_to(other)
        session.change()

    st.button(f"Try {datasets.find(other)[1].target}, with a real dictionary", on_click=move)


def _status(runs: ViewRuns) -> None:
    demand, seeds = live.request(runs.works), runs.curves.plan.seeds
    finished, progress = len(runs.curves.finished_seeds()), runs.curves.progress()
    if demand.error or demand.deaths or finished < seeds:
        text = f"{finished} of {seeds} seeds ready: {summaries.progress_summary(progress)}"
        live.show_status(demand, progress.share, text)
    if finished == seeds:
        several = f"Means of {seeds} seeds, with 95% intervals."
        basis = several if seeds > 1 else "One seed, no interval."
        st.caption(f"{basis} A seed is one repeat of the experiment.")


def _change(runs: ViewRuns) -> None:
    """What the last change did, and the button that pins a setting to compare with."""
    view = session.current_view()
    pinned = view.pin_b or view.pin_a
    if runs.before:
        strategies = dict.fromkeys([view.strategy[-1], view.strategy[0]])
        before, after = (curves_of(run, view.metric).records for run in (runs.before, runs.curves))
        effect = summaries.change_summary(before, after, list(strategies), runs.round)
        st.markdown(f"**Changed {runs.changes}.** {effect or 'No accuracy to compare yet.'}")
    elif pinned:
        st.markdown("**Pinned.** Move a slider to compare with this setting.")
    else:
        st.markdown("**Move γ, μ or λ** to see what it does to the accuracy.")
    with st.container(horizontal=True):
        st.button(
            "Pin",
            on_click=lambda: session.change(pin_a=view.setting(), pin_b=None),
            icon=":material/keep:",
            help="Compare with this setting from now on, in place of the previous one.",
        )
        if pinned:
            widgets.button("Unpin", {"pin_a": None, "pin_b": None})


def _model(runs: ViewRuns) -> None:
    view = session.current_view()
    if not runs.refined:
        st.markdown(
            "**This is our refined model.** γ, μ and λ matter less here: they shape only the "
            "completion, and this model learns mostly from the words themselves."
        )
        widgets.button("Use the paper's model", {"model": DMMC})
        return
    paper, refined = (curves_of(run, view.metric).records for run in (runs.curves, runs.refined))
    lead = summaries.refined_summary(paper, refined, view.strategy[-1], runs.round, view.metric)
    st.markdown(f"**This is the paper's model.** {lead or 'Our refined one is not measured yet.'}")
    widgets.button("Use the refined model", {"model": LearnerConfig.model})


def show_savings(runs: ViewRuns) -> None:
    """Each active strategy's gain over random, and its saving once that is settled."""
    view = session.current_view()
    active = [name for name in reversed(view.strategy) if name != BASELINE]
    if BASELINE not in view.strategy or not active:
        st.caption("Choose Random and an active strategy to see the gain and the saving.")
        return
    records, savings = curves_of(runs.curves).records, {}
    if runs.saving.complete:
        records, savings = runs.saving.result().extended, runs.saving.result().savings(runs.round)
    unit = ", in accuracy" * (view.metric != "accuracy")
    bought = "words" if view.buys_words else "translations"
    when = "at the same cost" if view.buys_words else "in this round"
    for name, column in zip(active, st.columns(len(active)), strict=True):
        gained, saved = gain(records, name, runs.round), savings.get(name)
        with column.container(border=True, gap="xxsmall", key=f"comparison-{name}"):
            aligned = ", with aligned words" * (buys_words([name]) and warnings.is_aligned(records))
            st.markdown(f"**{STRATEGIES[name].title}** against Random{unit}{aligned}")
            left, right = st.columns(2)
            left.metric(
                "Gain in points",
                summaries.format_points(gained.mean) if gained.seeds else None,
                help=f"Its accuracy minus Random's {when}, on the same splits and seeds.",
            )
            right.metric(
                f"{bought.capitalize()} saved",
                summaries.format_multiple(saved) if saved and gained.seeds else None,
                help=f"How many times as many {bought} Random needs for the same mean "
                "accuracy. Below 1×, Random needs fewer.",
            )
            if gained.seeds:
                pending = "" if runs.saving.complete else " The saving is not measured yet."
                st.caption(summaries.gain_summary(gained, saved) + pending)
            if saved and gained.seeds:
                st.caption(summaries.across_tasks_summary(across_tasks(records, name, saved.unit)))
