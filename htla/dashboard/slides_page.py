"""Presentation mode: one chart and one message at a time, in large type."""

import streamlit as st

from htla.charts.story import scenes
from htla.charts.style import enlarged
from htla.dashboard import frame, prepared, state
from htla.dashboard.elements import literal, plot
from htla.studies import notices


def show() -> None:
    view, splits = state.current(), frame.chosen_splits()
    if not view.strategy:
        st.info("Choose at least one strategy on the Budget page.")
    if not (splits and view.strategy):
        return
    agenda, found = prepared.whole_run()
    if not found:
        st.caption("These slides are being prepared. From now on they will open at once.")
        return
    corpus = splits.corpus
    caveats = notices.of_rounds(found.records, agenda.round)
    slides = [] if found.records.empty else list(scenes(corpus, found, prepared.ask_of(found)))
    if not slides:
        st.info(caveats[0])
        return

    number = min(view.slide, len(slides))
    title, figure, message = slides[number - 1]
    with st.container(key="slide", gap="xsmall"):
        st.header(literal(title), anchor=False)
        st.container(key="message").markdown(literal(message))
        plot(enlarged(figure), "scene", title, height=430)
        with st.container(horizontal=True, vertical_alignment="center"):
            for label, key, to in (("Back", "Left", number - 1), ("Next", "Right", number + 1)):
                st.button(
                    label,
                    shortcut=key,
                    disabled=not 1 <= to <= len(slides),
                    on_click=state.change,
                    kwargs={"slide": to},
                )
            source = f"{corpus.title}; {view.seeds} seeds, 95% intervals. {corpus.credit}"
            st.caption(f"**{number} of {len(slides)}** · {literal(source)}", width="stretch")
            st.button("Exit", on_click=state.go, args=("budget",))
        for caveat in caveats:
            st.warning(caveat)
