"""What each strategy costs for a target accuracy, or reaches for a budget."""

import streamlit as st

from htla.charts.spending import cost_chart
from htla.dashboard import frame, prepared, state, widgets
from htla.dashboard.elements import literal, plot, warn
from htla.dashboard.view import CURRENCIES
from htla.studies import notices, quotations, spending
from htla.studies.spending import Ask
from htla.studies.splits import Splits

_PURPOSE = "What would the translations cost? Put in your own price: ours is only an example."


def show() -> None:
    frame.on_chosen_run(lambda _: _PURPOSE, _budget)


def _budget(splits: Splits) -> None:
    agenda, found = prepared.whole_run()
    if not found:
        return
    ask = prepared.ask_of(found)
    _choose(ask)
    warn(notices.of_rounds(found.records, agenda.round))
    quotes = spending.quotes(found.extended, ask)
    st.container(key="reading").markdown(f"**{literal(quotations.headline(quotes, ask))}**")
    if not quotes:
        return
    curves = spending.cost_curves(found.extended, ask)
    figure = cost_chart(curves, ask, simulated=splits.corpus.simulated)
    plot(figure, "cost", "Accuracy against the cost of the translations", height=330)
    st.container(key="table").table(quotations.table(quotes, ask).map(literal), hide_index=True)
    st.caption(
        f"Means of {quotes[0].accuracy.seeds} seeds, with 95% intervals. Nothing is extrapolated: "
        "to see further, raise Rounds. Words are those of the source documents, since a strategy "
        "may pick longer or shorter ones. Another corpus would give other figures."
    )
    with st.container(horizontal=True):
        st.button("Present", icon=":material/slideshow:", on_click=state.go, args=("slides",))
        prepared.offer_report(agenda, lambda: found, ask)


def _choose(ask: Ask) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        signs = {code: sign or "None" for code, sign in CURRENCIES.items()}
        widgets.menu("currency", "Currency", signs, width=100)
        widgets.number("price", "Price", step=0.01, format="%g", width=130)
        widgets.segments("per", "For each", {unit: unit.capitalize() for unit in spending.UNITS})
        widgets.segments("aim", "We have a", {"target": "Target", "budget": "Budget"})
        if ask.target is not None:
            usual = round(100 * ask.target, 6)
            widgets.number("target", "Accuracy in %", usual, step=1.0, format="%g", width=140)
        else:
            widgets.number("budget", "Amount", ask.budget, step=10.0, format="%g", width=140)
