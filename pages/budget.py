"""Budget: what each strategy costs for a target accuracy, or reaches for a budget."""

import streamlit as st

from htla.analysis import costs
from htla.analysis.costs import CostQuery
from htla.analysis.savings import SavingRun
from htla.dashboard import site
from htla.dashboard.components import layout, runs, widgets
from htla.dashboard.components.elements import escape_markdown, plot, warn
from htla.dashboard.runtime import live
from htla.dashboard.state import opening, session, shared
from htla.dashboard.state.view import CURRENCIES
from htla.reporting import cost_text, warnings
from htla.reporting.charts.costs import cost_chart


def main() -> None:
    view, splits = session.current_view(), layout.choose_corpus()
    layout.introduce(
        splits.corpus,
        "What would the translations cost? Put in your own price: ours is only an example.",
    )
    layout.choose_run(splits, with_price=False)
    run = shared.run(SavingRun, view)
    if live.wait_for([run]):
        show_costs(run)
    layout.credit(splits, run.lexicon)


def show_costs(run: SavingRun) -> None:
    result = run.result()
    query = runs.cost_query(result)
    choose_price(query)
    warn(warnings.of_rounds(result.records, result.rounds))
    estimates = costs.estimate_costs(result.extended, query)
    st.container(key="reading").markdown(
        f"**{escape_markdown(cost_text.headline(estimates, query))}**"
    )
    if not estimates:
        return
    curves = costs.cost_curves(result.extended, query)
    aligned = warnings.is_aligned(result.records)
    figure = cost_chart(curves, query, simulated=run.splits.corpus.simulated, aligned=aligned)
    plot(figure, "cost", "Accuracy against the cost of the translations", height=330)
    st.container(key="table").table(
        cost_text.table(estimates, query).map(escape_markdown), hide_index=True
    )
    st.caption(
        f"Means of {estimates[0].accuracy.seeds} seeds, with 95% intervals. Nothing is "
        "extrapolated: to see further, raise Rounds. Words are those of the source documents, "
        "since a strategy may pick longer or shorter ones. Another corpus would give other figures."
    )
    with st.container(horizontal=True):
        st.button("Present", icon=":material/slideshow:", on_click=session.go, args=("slides",))
        runs.report_button(run, query)
        if not session.current_view().buys_words:
            widgets.button("Buy words first", opening.WORDS_FIRST)


def choose_price(query: CostQuery) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        signs = {code: sign or "None" for code, sign in CURRENCIES.items()}
        widgets.menu("currency", "Currency", signs, width=100)
        widgets.number(
            "price",
            "Price per word" if session.current_view().buys_words else "Price",
            step=0.01,
            format="%g",
            width=130,
        )
        if session.current_view().buys_words:
            about = widgets.label_and_help("term_price")["help"]
            label = "A single word, in words"
            widgets.number("term_price", label, help=about, step=0.5, format="%g", width=190)
        else:
            widgets.segments("per", "For each", {unit: unit.capitalize() for unit in costs.UNITS})
        widgets.segments("aim", "We have a", {"target": "Target", "budget": "Budget"})
        if query.target is not None:
            percent = round(100 * query.target, 6)
            widgets.number("target", "Accuracy in %", percent, step=1.0, format="%g", width=140)
        else:
            widgets.number("budget", "Amount", query.budget, step=10.0, format="%g", width=140)


if __name__ == "__main__":
    site.run(main)
