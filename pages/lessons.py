"""Lessons: predict a result, then step through it. They have no other controls."""

from urllib.parse import parse_qsl

import plotly.graph_objects as go
import streamlit as st

from htla.dashboard import site
from htla.dashboard.components import widgets
from htla.dashboard.components.browser_input import BACK_AND_STEP, stepper
from htla.dashboard.components.charts import plot
from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.components.layout import SIMULATED
from htla.dashboard.runtime import live
from htla.dashboard.state import session
from htla.dashboard.state.page_settings import INSIDE, PRICES, ROUNDS, SWEEP, WEIGHTS
from htla.dashboard.state.view import from_query
from htla.reporting import warnings
from htla.teaching.catalogue import LESSONS
from htla.teaching.lesson import DATA, Conclusion, Explore, Lesson, LessonRun
from htla.teaching.lesson_charts import lesson_chart

# What decides the result on each page that a lesson leads to.
SHOWN_BY = {
    "": {*ROUNDS, "data", "round"} - PRICES.keys(),
    "inside": {*INSIDE, "stage", "sweep"},
    "sensitivity": {*SWEEP, "data", "param", "versus"},
    "weights": {*WEIGHTS, "topics", "question"},
}


def main() -> None:
    name = session.current_view().lesson
    if name:
        show_lesson(name, LESSONS[name])
        return
    st.subheader("Lessons", anchor=False)
    st.markdown(
        f"{SIMULATED}Each takes a few minutes. You predict a result, and then the real code "
        "computes it. Start with the first: it assumes nothing."
    )
    for number, (name, lesson) in enumerate(LESSONS.items(), start=1):
        widgets.button(escape_markdown(f"{number}. {lesson.title}"), start_of(name), width=320)


def start_of(name: str | None) -> dict[str, object]:
    return {"lesson": name, "guess": None, "step": 1}


@st.cache_resource(show_spinner=False)
def lesson_run(name: str) -> LessonRun:
    return LessonRun(LESSONS[name])


@st.cache_resource(show_spinner=False)
def revealed(name: str, step: int) -> tuple[go.Figure, list[str], Conclusion | None]:
    """The chart, warnings and conclusion at this step, made once for a whole class."""
    run = lesson_run(name)
    records, shown = run.records(), run.lesson.steps[:step]
    caveats = warnings.of_fits(records[records["x"].isin(shown)])
    conclusion = run.conclusion() if shown == run.lesson.steps else None
    return lesson_chart(run.lesson, records, step), caveats, conclusion


def show_lesson(name: str, lesson: Lesson) -> None:
    view, run = session.current_view(), lesson_run(name)
    number = list(LESSONS).index(name) + 1
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.subheader(f"Lesson {number} of {len(LESSONS)}: {lesson.title}", anchor=False)
        with st.container(key="all-lessons", width="content"):
            widgets.button("All lessons", start_of(None), type="tertiary")
    left, right = st.container(key="lesson").columns([4, 5], gap="medium")
    left.markdown(f"{SIMULATED}{lesson.setup}\n\n**{lesson.question}**")
    if not view.guess:
        live.request(run.experiments)  # The work goes on while the visitor reads.
        right.info("Make your prediction, and the result will appear here.")
        with left:
            for position, choice in enumerate(lesson.choices, start=1):
                guess = {"lesson": name, "guess": position, "step": 1}
                widgets.button(choice, guess, width="stretch")
        return
    left.markdown(f"You predict: *{lesson.choices[view.guess - 1]}*.")
    with right:
        if live.wait_for(run.experiments, "Computing this lesson"):
            show_result(name, lesson, min(view.step, len(lesson.steps)), view.guess)


def show_result(name: str, lesson: Lesson, step: int, guess: int) -> None:
    def move(to: int) -> None:
        """Step 0 takes the prediction back."""
        session.change(step=max(to, 1), guess=guess if to else None)

    figure, caveats, conclusion = revealed(name, step)
    with st.container(key="revealed", gap="xsmall"):
        plot(figure, "result", f"Accuracy against {lesson.x_title}", height=310)
        with st.container(horizontal=True, vertical_alignment="center"):
            last = len(lesson.steps)
            stepper(
                "step", step, last, BACK_AND_STEP, noun="Step", arrows=True, first=0, store=move
            )
            st.markdown(f"{lesson.x_title}: {lesson.steps[step - 1]:g}", width="content")
        if conclusion:
            show_conclusion(name, lesson, conclusion, guess)
        shade = "" if lesson.asked is None else " The question is about the shaded place."
        st.caption(
            f"A whisker shows how far a mean of {lesson.seeds} repeats could be off by luck (its "
            "95% interval). The answer compares within each repeat, so it can be sure where "
            f"whiskers overlap.{shade} {' '.join(caveats)}"
        )


def show_conclusion(name: str, lesson: Lesson, conclusion: Conclusion, guess: int) -> None:
    answer, is_right = lesson.choices[conclusion.answer], conclusion.answer == guess - 1
    box, verdict = (st.success, "As you predicted") if is_right else (st.info, "The answer")
    with st.container(key="conclusion"):
        box(f"**{verdict}: {answer[0].lower()}{answer[1:]}.** {conclusion.sentence}")

    following = dict(zip(LESSONS, [*LESSONS][1:], strict=False)).get(name)
    with st.container(horizontal=True):
        if following:
            widgets.button("Next lesson", start_of(following), type="primary")
        label = f"Explore it yourself: {lesson.explore.title}"
        st.button(label, on_click=explore, args=(lesson.explore,))


def explore(where: Explore) -> None:
    """Open a page as the lesson has it. The rest, such as picks and prices, stays as it is."""
    view, link = session.current_view(), dict(parse_qsl(where.link))
    linked, _ = from_query(link)
    names = {*SHOWN_BY[where.page], *link}
    if "data" in names and view.data != DATA:
        view.move_to(DATA)
    session.go(where.page, **{name: getattr(linked, name) for name in names - {"data"}})


if __name__ == "__main__":
    site.run(main)
