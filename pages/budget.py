"""Budget: what the translations cost, against the alternatives and against choosing by lot."""

import streamlit as st

from htla.analysis import costs
from htla.analysis.alternatives import Costing
from htla.analysis.savings import SavingRun
from htla.dashboard import site
from htla.dashboard.components import layout, runs, widgets
from htla.dashboard.components.charts import plot
from htla.dashboard.components.elements import escape_markdown, text_table, warn
from htla.dashboard.state import opening, session, shared, unusual
from htla.dashboard.state.view import CURRENCIES
from htla.reporting import alternatives_text, cost_text, warnings
from htla.reporting.charts.costs import cost_chart
from htla.reporting.summaries import Statement


def main() -> None:
    view, splits = session.current_view(), layout.choose_corpus()
    layout.introduce(
        splits.corpus,
        "What does it cost to label these documents? Put in your own prices: ours are examples.",
        unusual.COSTS,
    )
    layout.choose_run(splits, with_price=False)
    run = shared.run(SavingRun, view)
    if costing := runs.await_costing(run):
        choose_prices(costing)
        warn(warnings.of_rounds(run.result().records, view.rounds))
        show_alternatives(costing, splits.corpus.languages[0])
        with st.container(horizontal=True):
            st.button("Present", icon=":material/slideshow:", on_click=session.go, args=("slides",))
            if not view.buys_words:
                widgets.button("Buy words first", opening.WORDS_FIRST)
            buttons = st.container(horizontal=True)
        show_strategies(run, costing)
        with buttons:
            runs.file_buttons(run, costing)
    layout.credit(splits, run.lexicon)


def show_statement(statement: Statement, key: str) -> None:
    headline, uncertainty = map(escape_markdown, statement)
    st.container(key=key).markdown(f"**{headline}**  \n{uncertainty}")


def show_alternatives(costing: Costing, source: str) -> None:
    query, _, approaches = costing
    show_statement(alternatives_text.statement(approaches, query), "alternatives")
    with st.container(key="approaches"):
        text_table(alternatives_text.table(approaches, query))
    st.caption(escape_markdown(alternatives_text.basis(source)))


def show_strategies(run: SavingRun, costing: Costing) -> None:
    (query, estimates, _), result = costing, run.result()
    st.subheader("Does choosing the translations pay?", anchor=False)
    show_statement(cost_text.statement(estimates, query), "reading")
    st.markdown(cost_text.across_tasks_note(result.records, estimates, query))
    aligned = warnings.is_aligned(result.records)
    figure = cost_chart(
        result.extended, costing, simulated=run.splits.corpus.simulated, aligned=aligned
    )
    plot(figure, "cost", "Accuracy against the cost of the translations", height=330)
    with st.container(key="table"):
        text_table(cost_text.table(estimates, query))
    st.caption(
        f"Means of {estimates[0].accuracy.seeds} seeds, with 95% intervals. Nothing is "
        "extrapolated: to see further, raise Rounds. Words are those of the source documents, "
        "since a strategy may pick longer or shorter ones. Another corpus would give other figures."
    )


def choose_prices(costing: Costing) -> None:
    query, buys_words = costing.query, session.current_view().buys_words
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        signs = {code: sign or "None" for code, sign in CURRENCIES.items()}
        widgets.menu("currency", "Currency", signs, width=90)
        label = "Price per word" if buys_words else "Price"
        widgets.number("price", label, step=0.01, format="%g", width=100)
        if buys_words:
            about = widgets.label_and_help("term_price")["help"]
            label = "A single word, in words"
            widgets.number("term_price", label, help=about, step=0.5, format="%g", width=150)
        else:
            widgets.segments("per", "For each", {unit: unit.capitalize() for unit in costs.UNITS})
        widgets.number("label_price", "A label costs", step=0.05, format="%g", width=100)
        widgets.number("volume", "Documents", costing.approaches.volume, step=100, width=100)
        widgets.segments("aim", "We have a", {"target": "Target", "budget": "Budget"})
        if query.target is not None:
            percent = round(100 * query.target, 6)
            widgets.number("target", "Accuracy in %", percent, step=1.0, format="%g", width=110)
        else:
            widgets.number("budget", "Amount", query.budget, step=10.0, format="%g", width=110)


if __name__ == "__main__":
    site.run(main)
