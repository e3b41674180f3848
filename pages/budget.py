"""Budget: what the translations cost, against the alternatives and against choosing by lot."""

import streamlit as st

from htla.analysis.alternatives import Approaches
from htla.analysis.costs import Costs
from htla.analysis.intervals import basis
from htla.dashboard import site
from htla.dashboard.components import layout, runs, widgets
from htla.dashboard.components.charts import plot
from htla.dashboard.components.elements import escape_markdown, text_table, warn
from htla.dashboard.state import opening, page_settings, registry, session
from htla.datasets.metrics import METRICS
from htla.experiments.saving_run import SavingRun
from htla.reporting import cost_text, warnings
from htla.reporting.charts.costs import cost_chart
from htla.wording import Statement, sentence


def main() -> None:
    view, splits = session.current_view(), layout.choose_corpus()
    layout.introduce(
        splits.corpus,
        "What does it cost to label these documents? Put in your own prices: ours are examples.",
        page_settings.COSTS,
    )
    layout.choose_run(splits, with_price=False)
    run = registry.run(SavingRun, view)
    if approaches := runs.await_approaches(run):
        choose_prices(approaches)
        warn(warnings.of_rounds(run.curves().records, view.rounds))
        show_alternatives(approaches, splits.corpus.languages[0])
        with st.container(horizontal=True):
            st.button("Present", icon=":material/slideshow:", on_click=session.go, args=("slides",))
            if not view.buys_words:
                widgets.button("Buy words first", opening.WORDS_FIRST)
            buttons = st.container(horizontal=True)
        show_strategies(approaches.costs)
        with buttons:
            runs.file_buttons(run, approaches)
    layout.credit(splits, run.lexicon)


def show_statement(statement: Statement, key: str) -> None:
    headline, uncertainty = map(escape_markdown, statement)
    st.container(key=key).markdown(f"**{headline}**  \n{uncertainty}")


def show_alternatives(approaches: Approaches, source: str) -> None:
    show_statement(cost_text.approaches_statement(approaches), "alternatives")
    with st.container(key="approaches"):
        text_table(cost_text.approaches_table(approaches))
    st.caption(escape_markdown(cost_text.approaches_basis(source)))


def show_strategies(costs: Costs) -> None:
    st.subheader("Does choosing the translations pay?", anchor=False)
    show_statement(cost_text.strategies_statement(costs), "reading")
    st.markdown(cost_text.across_tasks_note(costs))
    plot(cost_chart(costs), "cost", "Accuracy against the cost of the translations", height=330)
    with st.container(key="table"):
        text_table(cost_text.strategies_table(costs))
    st.caption(
        f"{sentence(basis(len(costs.seeds)))} Nothing is extrapolated: to see further, raise "
        "Rounds. Words are those of the source documents, since a strategy may pick longer or "
        "shorter ones. Another corpus would give other figures."
    )


def choose_prices(approaches: Approaches) -> None:
    query, buys_words = approaches.costs.query, session.current_view().buys_words
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        widgets.control("currency", width=90)
        widgets.control("price", label="Price per word" if buys_words else "Price", width=100)
        if buys_words:
            widgets.control("term_price", label="A single word, in words", width=150)
        else:
            widgets.control("per")
        widgets.control("label_price", width=100)
        widgets.control("volume", default=approaches.volume, width=100)
        widgets.control("aim")
        if query.target is not None:
            label = f"{METRICS[approaches.costs.curves.metric]} in %"
            widgets.control("target", label=label, default=round(100 * query.target, 6), width=110)
        else:
            widgets.control("budget", default=query.budget, width=110)


if __name__ == "__main__":
    site.run(main)
