"""The routes as slides: what to buy, and what the others would take, for one target or budget."""

from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from htla.analysis.routes import Routes
from htla.datasets import Corpus
from htla.reporting import route_text
from htla.reporting.charts.money import routes_chart
from htla.wording import Statement, plural


class Slide(NamedTuple):
    topic: str
    statement: Statement
    body: go.Figure | pd.DataFrame
    note: str


def build_slides(corpus: Corpus, routes: Routes) -> list[Slide]:
    """The deck. It is empty if no route has a score."""
    if not routes.curves:
        return []
    source, target = corpus.languages
    documents = plural(routes.volume, f"{target} document")
    answer = route_text.statement(routes)
    return [
        Slide(
            f"We have labelled {source} documents, and {documents} to label",
            answer,
            routes_chart(routes),
            f"At {route_text.price_list(routes.prices)}.",
        ),
        Slide(
            f"Every route, for {route_text.goal(routes)}",
            route_text.against_labels(routes) or answer,
            route_text.table(routes),
            route_text.method(routes, source),
        ),
    ]
