"""Slides: one chart and one message at a time, in large type."""

import pandas as pd
import streamlit as st

from htla.analysis.intervals import basis
from htla.dashboard import site
from htla.dashboard.components import layout, runs
from htla.dashboard.components.browser_input import BACK_AND_NEXT, is_narrow, stepper
from htla.dashboard.components.charts import plot
from htla.dashboard.components.elements import escape_markdown, text_table
from htla.dashboard.state import opening, session
from htla.reporting import warnings
from htla.reporting.charts.style import enlarged
from htla.reporting.slides import build_slides


def main() -> None:
    corpus, view = layout.chosen_splits().corpus, opening.for_routes(session.current_view())
    narrow, run = is_narrow(), runs.routes_run(view)
    if not (routes := runs.await_routes(run, view)):
        return
    slides = build_slides(corpus, routes)
    number = min(view.slide, len(slides))
    topic, (headline, uncertainty), body, note = slides[number - 1]
    with st.container(key="slide", gap="xsmall"):
        st.container(key="topic").markdown(escape_markdown(topic))
        with st.container(key="message", gap="xxsmall"):
            st.header(escape_markdown(headline), anchor=False)
            st.container(key="uncertainty").markdown(escape_markdown(uncertainty))
        with st.container(key="body"):
            if isinstance(body, pd.DataFrame):
                with st.container(key="table"):
                    text_table(body)
            else:
                plot(body if narrow else enlarged(body), "scene", topic, 380 if narrow else None)
        st.container(key="note").markdown(
            escape_markdown(" ".join([note, *warnings.of_routes(routes)]))
        )
        with st.container(horizontal=True, vertical_alignment="center", key="foot"):
            stepper("slide", number, len(slides), BACK_AND_NEXT, arrows=True)
            source = f"{corpus.title}; {basis(view.seeds)}. {corpus.credit}"
            source += f" {run.lexicon.credit}" if run.lexicon else ""
            st.caption(
                f"**{number} of {len(slides)}** · {escape_markdown(source)}", width="stretch"
            )
            st.button("Exit", on_click=session.go, args=("budget",), kwargs={"slide": 1})


if __name__ == "__main__":
    site.run(main)
