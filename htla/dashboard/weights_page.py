"""Word weights: a formula learned from many small tasks, beside the classic ones."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from htla.config import ExperimentConfig, SamplingConfig
from htla.dashboard.components import controls, layout, uploads, widgets
from htla.dashboard.components.elements import escape_markdown, offer_download, plot
from htla.dashboard.runtime import live
from htla.dashboard.state import session, shared
from htla.dashboard.state.view import NOTHING, QUESTIONS, UPLOAD
from htla.datasets import Corpus, topics
from htla.experiments import weighting
from htla.experiments.splits import Splits
from htla.reporting import weighting_text
from htla.reporting.charts.weighting import function_chart, lead_chart, sensitivity_chart
from htla.term_weighting import inspection
from htla.term_weighting.classifiers import CLASSIFIERS, LEARNED_FORMS
from htla.term_weighting.learning import learn
from htla.term_weighting.weighting import Weighting

TASKS_A_SEED = weighting.TASKS // ExperimentConfig.seeds
RIVALS = *LEARNED_FORMS, "naive-bayes", "svm"  # For the doubts, which take many fits.


def show() -> None:
    view = session.current_view()
    titles = {name: source.title for name in topics.names() if (source := topics.find(name))}
    titles |= {UPLOAD: "Your own table"}
    with st.sidebar:
        widgets.menu("topics", "Test on", titles)
        others = {name: title for name, title in titles.items() if name != view.topics}
        learn_on = widgets.menu(
            "learn_on", "Learn on", {NOTHING: "Its other topics"} | others, NOTHING
        )
        for name in ("classes", "train"):
            widgets.number(name, **controls.described(SamplingConfig, name))
        controls.choose_seeds()
    chosen = [_corpus(name) for name in (learn_on, view.topics) if name != NOTHING]
    if len(found := [each for each in chosen if each]) < len(chosen):
        return
    corpus = topics.learning_on(*found) if len(found) > 1 else found[0]
    splits, sampling = shared.splits_for(corpus), SamplingConfig(view.classes, view.train)
    layout.introduce(
        corpus,
        "Naive Bayes and TF-IDF are fixed formulas that turn a word's counts into its weight. "
        "Do and Ng (2005) learn that formula, **g**, from many small tasks, for new topics.",
    )
    _exhibit(splits, sampling)
    _examine(splits, sampling)
    st.caption(f"{escape_markdown(corpus.credit)} Digest {corpus.content.digest}.")


def _corpus(name: str) -> Corpus | None:
    if source := topics.find(name):
        if source.files and not source.files.on_disk():
            st.info(f"{escape_markdown(source.title)} is not on this computer yet. {source.credit}")
            offer_download(source.title, source.files)
            return None
        return _load(name)
    if sheet := uploads.upload("A table of labels and texts", "topics-upload", topics.COLUMNS):
        with uploads.reported():
            return topics.of_sheet(f"./{sheet.name}", sheet)
    return None


@st.cache_resource(max_entries=4, show_spinner="Reading the documents…")
def _load(name: str) -> Corpus:
    return topics.load(name)


def _exhibit(splits: Splits, sampling: SamplingConfig) -> None:
    def learned() -> tuple[weighting.TaskSample, Weighting]:
        drawn = weighting.sample_tasks(splits, sampling, ExperimentConfig.seed, 1)
        return drawn._replace(learning=[]), learn(drawn.learning, form)

    form = session.current_view().form
    with st.spinner("Learning g…"):
        drawn, g = splits.once((sampling, form), learned)
    (task,) = drawn.testing
    widgets.segments("form", "Form of g", {name: name.capitalize() for name in LEARNED_FORMS})
    figure = function_chart(inspection.curves(g, task), simulated=splits.corpus.simulated)
    plot(figure, "functions", "Three formulas for a word's weight", height=300)
    st.caption(
        "Naive Bayes ignores how many other texts have a word. TF-IDF punishes that, but trusts "
        "every repeat. The learned g is the first seed's."
    )

    names = {place: str(name) for place, name in enumerate(task.names, start=1)}
    place = widgets.menu("topic", "The words of one test task's class", names, 1, width=320)
    bar = st.column_config.ProgressColumn(format="%.2f", min_value=0, max_value=1)
    st.dataframe(
        inspection.weighted_words(g, drawn.tested, task, place - 1),
        hide_index=True,
        height=250,
        column_config=dict.fromkeys(inspection.functions(g, task), bar),
    )
    st.caption("A weight is this class's lead over the others. The largest is scaled to 1.")


def _examine(splits: Splits, sampling: SamplingConfig) -> None:
    view = session.current_view()
    question = widgets.segments("question", "Question", QUESTIONS, label_visibility="collapsed")
    methods, samplings = {
        "accuracy": (tuple(CLASSIFIERS), [sampling]),
        "train": (RIVALS, [replace(sampling, train=size) for size in weighting.SIZES]),
        "penalty": (RIVALS, [replace(sampling, penalty=each) for each in weighting.PENALTIES]),
    }[question]
    plan = ExperimentConfig(seeds=view.seeds)
    batch = weighting.weighting_comparison(
        splits, methods, samplings, plan, TASKS_A_SEED * view.seeds
    )
    live.follow(batch, "weights", partial(_answer, question, splits.corpus.simulated))


def _answer(question: str, simulated: bool, records: pd.DataFrame) -> None:
    if records.empty:
        return
    read = weighting_text
    if question == "accuracy":
        left, right = st.columns(2, gap="medium")
        with left:
            figure = lead_chart(read.leads(records), simulated=simulated)
            plot(figure, "leads", "Each method's paired difference from the best baseline", 320)
        right.container(key="table").table(read.table(records), hide_index=True)
        reading = read.summary(records)
    else:
        title = SamplingConfig.options()[question].title
        figure = sensitivity_chart(
            read.method_means(records, question), question, title, simulated=simulated
        )
        plot(figure, question, f"Accuracy against {title.lower()}")
        reading = (read.size_summary if question == "train" else read.penalty_summary)(records)
    st.container(key="reading").markdown(reading)
    st.caption(read.caption(records))
