"""Lessons: predict a result, then step through it. They have no other controls."""

import plotly.graph_objects as go
import streamlit as st

from htla.config import DMMC
from htla.dashboard import site
from htla.dashboard.components import widgets
from htla.dashboard.components.browser_input import BACK_AND_STEP, stepper
from htla.dashboard.components.elements import escape_markdown, plot
from htla.dashboard.components.layout import SIMULATED
from htla.dashboard.runtime import live
from htla.dashboard.state import session
from htla.dashboard.state.view import RunSetting, View
from htla.reporting import warnings
from htla.teaching.catalogue import LESSONS
from htla.teaching.charts import lesson_chart
from htla.teaching.lesson import DATA, Conclusion, Lesson, LessonRun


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
    caveats = warnings.of_sweep(records[records["x"].isin(shown)])
    conclusion = run.conclusion() if shown == run.lesson.steps else None
    return lesson_chart(run.lesson, records, step), caveats, conclusion


def show_lesson(name: str, lesson: Lesson) -> None:
    view, run = session.current_view(), lesson_run(name)
    step = min(view.step, len(lesson.steps)) if view.guess else 0
    number = list(LESSONS).index(name) + 1
    st.subheader(f"Lesson {number} of {len(LESSONS)}: {lesson.title}", anchor=False)
    left, right = st.container(key="lesson").columns([4, 5], gap="medium")
    left.markdown(f"{SIMULATED}{lesson.setup}\n\n**{lesson.question}**")
    with right:
        if not view.guess:
            live.request(run.experiments)  # The work goes on while the visitor reads.
            st.info("Make your prediction, and the result will appear here.")
        elif live.wait_for(run.experiments, "Computing this lesson"):
            show_result(name, lesson, step, lesson.choices[view.guess - 1])
    with left:
        if view.guess:
            step_buttons(lesson, step, view.guess)
        else:
            for position, choice in enumerate(lesson.choices, start=1):
                guess = {"lesson": name, "guess": position, "step": 1}
                widgets.button(choice, guess, width="stretch")
        widgets.button("All lessons", start_of(None), type="tertiary")


def step_buttons(lesson: Lesson, step: int, guess: int) -> None:
    def move(to: int) -> None:
        """Step 0 takes the prediction back."""
        session.change(step=max(to, 1), guess=guess if to else None)

    st.markdown(f"You predict: *{lesson.choices[guess - 1]}*.")
    last = len(lesson.steps)
    stepper("step", step, last, BACK_AND_STEP, noun="Step", arrows=True, first=0, store=move)


def show_result(name: str, lesson: Lesson, step: int, guess: str) -> None:
    figure, caveats, conclusion = revealed(name, step)
    plot(figure, "result", f"Accuracy against {lesson.x_title}", height=330)
    thin = " Thin lines are single seeds." * lesson.every_seed
    st.caption(
        f"Each point is the mean of {lesson.seeds} repeats. Its whisker is the 95% interval: how "
        f"far that mean could be off by luck.{thin} {' '.join(caveats)}"
    )
    if not conclusion:
        return
    answer = lesson.choices[conclusion.answer]
    box, verdict = (st.success, "As you predicted") if answer == guess else (st.info, "The answer")
    with st.container(key="conclusion"):
        box(f"**{verdict}: {answer[0].lower()}{answer[1:]}.** {conclusion.sentence}")

    following = dict(zip(LESSONS, [*LESSONS][1:], strict=False)).get(name)
    explored = {**vars(RunSetting()), "round": 1, "versus": View.versus, "data": DATA}
    explored |= {"model": DMMC, "strategy": View.strategy, **lesson.state}
    with st.container(horizontal=True):
        if following:
            widgets.button("Next lesson", start_of(following), type="primary")
        st.button("Explore it yourself", on_click=session.go, args=(lesson.page,), kwargs=explored)


if __name__ == "__main__":
    site.run(main)
