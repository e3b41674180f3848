"""What each strategy costs for a target accuracy, or reaches for a budget."""

import streamlit as st

from htla.analysis import costs
from htla.analysis.costs import CostQuery
from htla.dashboard.components import layout, runs, widgets
from htla.dashboard.components.elements import escape_markdown, plot, warn
from htla.dashboard.state import session
from htla.dashboard.state.view import CURRENCIES
from htla.experiments.splits import Splits
from htla.reporting import cost_text, warnings
from htla.reporting.charts.costs import cost_chart

_PURPOSE = "What would the translations cost? Put in your own price: ours is only an example."


def show() -> None:
    layout.on_chosen_run(lambda _: _PURPOSE, _budget)


def _budget(splits: Splits) -> None:
    agenda, found = runs.whole_run()
    if not found:
        return
    ask = runs.cost_query(found)
    _choose(ask)
    warn(warnings.of_rounds(found.records, agenda.round))
    quotes = costs.estimate_costs(found.extended, ask)
    st.container(key="reading").markdown(f"**{escape_markdown(cost_text.headline(quotes, ask))}**")
    if not quotes:
        return
    curves = costs.cost_curves(found.extended, ask)
    figure = cost_chart(curves, ask, simulated=splits.corpus.simulated)
    plot(figure, "cost", "Accuracy against the cost of the translations", height=330)
    st.container(key="table").table(
        cost_text.table(quotes, ask).map(escape_markdown), hide_index=True
    )
    st.caption(
        f"Means of {quotes[0].accuracy.seeds} seeds, with 95% intervals. Nothing is extrapolated: "
        "to see further, raise Rounds. Words are those of the source documents, since a strategy "
        "may pick longer or shorter ones. Another corpus would give other figures."
    )
    with st.container(horizontal=True):
        st.button("Present", icon=":material/slideshow:", on_click=session.go, args=("slides",))
        runs.offer_report(agenda, lambda: found, ask)


def _choose(ask: CostQuery) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        signs = {code: sign or "None" for code, sign in CURRENCIES.items()}
        widgets.menu("currency", "Currency", signs, width=100)
        widgets.number("price", "Price", step=0.01, format="%g", width=130)
        widgets.segments("per", "For each", {unit: unit.capitalize() for unit in costs.UNITS})
        widgets.segments("aim", "We have a", {"target": "Target", "budget": "Budget"})
        if ask.target is not None:
            usual = round(100 * ask.target, 6)
            widgets.number("target", "Accuracy in %", usual, step=1.0, format="%g", width=140)
        else:
            widgets.number("budget", "Amount", ask.budget, step=10.0, format="%g", width=140)
