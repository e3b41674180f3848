"""Slides: one chart and one message at a time, in large type."""

import streamlit as st

from htla.analysis.intervals import basis
from htla.dashboard import site
from htla.dashboard.components import layout, runs
from htla.dashboard.components.browser_input import BACK_AND_NEXT, is_narrow, stepper
from htla.dashboard.components.charts import plot
from htla.dashboard.components.elements import escape_markdown, warn
from htla.dashboard.state import registry, session
from htla.experiments.saving_run import SavingRun
from htla.reporting import warnings
from htla.reporting.charts.style import enlarged
from htla.reporting.slides import build_slides


def main() -> None:
    view, corpus = session.current_view(), layout.chosen_splits().corpus
    topic = st.container(key="topic")
    narrow = is_narrow()
    if not view.strategy:
        st.info("Choose at least one strategy on the Budget page.")
        return
    layout.require_lexicon()
    run = registry.run(SavingRun, view)
    if not (approaches := runs.await_approaches(run)):
        return
    slides = list(build_slides(corpus, run.curves(), approaches))
    number = min(view.slide, len(slides))
    slide = slides[number - 1]
    topic.markdown(escape_markdown(slide.topic))
    with st.container(key="slide", gap="xsmall"):
        with st.container(key="message", gap="xxsmall"):
            st.header(escape_markdown(slide.statement.headline), anchor=False)
            st.container(key="uncertainty").markdown(escape_markdown(slide.statement.uncertainty))
        figure, height = (slide.figure, 290) if narrow else (enlarged(slide.figure), 390)
        plot(figure, "scene", slide.topic, height)
        if slide.note:
            st.container(key="note").markdown(escape_markdown(slide.note))
        with st.container(horizontal=True, vertical_alignment="center"):
            stepper("slide", number, len(slides), BACK_AND_NEXT, arrows=True)
            source = f"{corpus.title}; {basis(view.seeds)}. {corpus.credit}"
            source += f" {run.lexicon.credit}" if run.lexicon else ""
            st.caption(
                f"**{number} of {len(slides)}** · {escape_markdown(source)}", width="stretch"
            )
            st.button("Exit", on_click=session.go, args=("budget",))
        warn(warnings.of_rounds(run.curves().records, view.rounds))


if __name__ == "__main__":
    site.run(main)
