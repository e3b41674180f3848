"""Slides: one chart and one message at a time, in large type."""

import streamlit as st

from htla.analysis.savings import SavingRun
from htla.dashboard import site
from htla.dashboard.components import layout, runs
from htla.dashboard.components.browser_input import BACK_AND_NEXT, stepper
from htla.dashboard.components.elements import escape_markdown, plot
from htla.dashboard.runtime import live
from htla.dashboard.state import session, shared
from htla.reporting import warnings
from htla.reporting.charts.style import enlarged
from htla.reporting.slides import build_slides


def main() -> None:
    view, corpus = session.current_view(), layout.chosen_splits().corpus
    if not view.strategy:
        st.info("Choose at least one strategy on the Budget page.")
        return
    layout.require_lexicon()
    run = shared.run(SavingRun, view)
    if not live.wait_for([run]):
        st.caption("These slides are being prepared. From now on they will open at once.")
        return
    result = run.result()
    caveats = warnings.of_rounds(result.records, result.rounds)
    if result.records.empty:
        st.info(caveats[0])
        return

    slides = list(build_slides(corpus, result, runs.cost_query(result)))
    number = min(view.slide, len(slides))
    title, figure, message = slides[number - 1]
    with st.container(key="slide", gap="xsmall"):
        st.header(escape_markdown(title), anchor=False)
        st.container(key="message").markdown(escape_markdown(message))
        plot(enlarged(figure), "scene", title, height=430)
        with st.container(horizontal=True, vertical_alignment="center"):
            stepper("slide", number, len(slides), BACK_AND_NEXT, arrows=True)
            source = f"{corpus.title}; {view.seeds} seeds, 95% intervals. {corpus.credit}"
            source += f" {run.lexicon.credit}" if run.lexicon else ""
            st.caption(
                f"**{number} of {len(slides)}** · {escape_markdown(source)}", width="stretch"
            )
            st.button("Exit", on_click=session.go, args=("budget",))
        for caveat in caveats:
            st.warning(caveat)


if __name__ == "__main__":
    site.run(main)
