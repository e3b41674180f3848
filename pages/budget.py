"""Budget: what the money buys by each route, and which of them to take."""

from functools import partial

import streamlit as st

from htla.analysis.intervals import basis
from htla.analysis.routes import Routes
from htla.compute.splits import Splits
from htla.dashboard import site
from htla.dashboard.components import controls, layout, runs, widgets
from htla.dashboard.components.charts import plot
from htla.dashboard.components.elements import (
    download_corpus_button,
    encoder_button,
    escape_markdown,
    text_table,
    warn,
)
from htla.dashboard.state import opening, session
from htla.dashboard.state.page_settings import LEARNER, ROUTES
from htla.datasets.metrics import METRICS
from htla.datasets.words import gatitos, lexicons
from htla.features import embeddings
from htla.reporting import route_text, warnings
from htla.reporting.charts.money import routes_chart
from htla.settings.prices import EXAMPLE_BUDGET
from htla.wording import sentence


def main() -> None:
    splits, view = layout.choose_corpus(), opening.for_routes(session.current_view())
    question = "What does the money buy? Put in your own prices: ours are examples."
    layout.introduce(splits.corpus, question, ROUTES)
    with st.sidebar:
        choose_settings(splits)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        choose_goal(splits)
    run = runs.routes_run(view)
    if routes := runs.await_routes(run, view):
        headline, uncertainty = map(escape_markdown, route_text.statement(routes))
        st.container(key="answer").markdown(f"**{headline}**  \n{uncertainty}")
        plot(routes_chart(routes), "routes", f"{METRICS[routes.metric]} against money", 335)
        with st.container(horizontal=True):
            present = partial(session.go, "slides", slide=1)
            st.button("Present", icon=":material/slideshow:", on_click=present)
            runs.report_button(view)
            controls.choose_metric(splits.corpus.content.metric)
        show_details(routes, splits)
    layout.credit(splits, run.lexicon)


def choose_settings(splits: Splits) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        controls.choose_prices()
    with st.expander("More"):
        widgets.control("seeds")
        names = [name for name in LEARNER if name in ROUTES]
        controls.choose_the_rest(layout.first_split(splits).spectrum, names, has_words=True)
        if embeddings.on_disk():
            widgets.control("encoder")
        encoder_button()


def choose_goal(splits: Splits) -> None:
    view = session.current_view()
    if widgets.control("aim") == "target":
        label = f"{METRICS[view.metric or splits.corpus.content.metric]} in %"
        widgets.control("target", label=label, placeholder="Suggest one", width=130)
    else:
        label = escape_markdown(
            f"Budget in {symbol}" if (symbol := view.prices().symbol) else "Budget"
        )
        widgets.control("budget", label=label, placeholder=f"{EXAMPLE_BUDGET:g}", width=130)
    own = layout.first_split(splits).task.sizes["target"]
    widgets.control("volume", placeholder=f"{own}", width=170)


def show_details(routes: Routes, splits: Splits) -> None:
    view = session.current_view()
    with st.container(key="table"):
        text_table(route_text.table(routes))
    method = escape_markdown(route_text.method(routes, splits.corpus.languages[0]))
    prices = escape_markdown(route_text.price_list(routes.prices))
    st.caption(
        f"At {prices}. {sentence(basis(routes.seeds))} {method} Another corpus would give other "
        "figures."
    )
    warn(warnings.of_routes(routes))
    if view.routes_lexicon():
        return
    with st.container(horizontal=True):
        if view.data in gatitos.PAIRS:
            download_corpus_button(gatitos.TITLE, gatitos.files(gatitos.PAIRS[view.data]))
        controls.offer_dictionary()
        widgets.button(
            "Align the words instead, which flatters them", {"lexicon": lexicons.ALIGNED}
        )


if __name__ == "__main__":
    site.run(main)
