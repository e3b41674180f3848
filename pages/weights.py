"""Word weights: a formula learned from many small tasks, beside the classic ones."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from htla.compute.splits import Splits
from htla.dashboard import site
from htla.dashboard.components import layout, uploads, widgets
from htla.dashboard.components.charts import Chart, plot
from htla.dashboard.components.elements import download_corpus_button, escape_markdown, slot
from htla.dashboard.components.following import Draw, follow
from htla.dashboard.runtime import calls, live
from htla.dashboard.state import registry, session, waiting_uploads
from htla.dashboard.state.page_settings import WEIGHTS
from htla.datasets import Corpus, topics
from htla.experiments import few_shot
from htla.reporting import weighting_text
from htla.reporting.charts.weighting import function_chart, gain_chart, sensitivity_chart
from htla.settings import TEST_TASKS, ExperimentConfig, SamplingConfig
from htla.settings.kinds import NOTHING
from htla.weighting import inspection
from htla.weighting.classifiers import CLASSIFIERS, LEARNED_FORMS
from htla.weighting.forms import Weighting

TASKS_PER_SEED = TEST_TASKS // ExperimentConfig.seeds
MAIN_METHODS = *LEARNED_FORMS, "naive-bayes", "svm"  # For the questions that take many fits.


def main() -> None:
    view = session.current_view()
    with st.sidebar:
        widgets.control("topics")
        titles = widgets.titles_of("learn_on")
        others = {name: title for name, title in titles.items() if name != view.topics}
        learn_on = widgets.menu("learn_on", titles=others, default=NOTHING)
        for name in ("classes", "train", "seeds"):
            widgets.number(name)
    chosen = [get_corpus(name) for name in (learn_on, view.topics) if name != NOTHING]
    if len(corpora := list(filter(None, chosen))) < len(chosen):
        return
    corpus = topics.with_learning_corpus(*corpora) if len(corpora) > 1 else corpora[0]
    splits, sampling = registry.corpus_splits(corpus), SamplingConfig(view.classes, view.train)
    layout.introduce(
        corpus,
        "Naive Bayes and TF-IDF are fixed formulas that turn a word's counts into its weight. "
        "Do and Ng (2005) learn that formula, **g**, from many small tasks, for new topics.",
        WEIGHTS,
    )
    learning = registry.call(calls.learn_weighting, sampling, view.form, splits=splits)
    if learned := live.result_of(learning):
        show_function(splits, *learned)
        ask_question(splits, sampling)
    st.caption(f"{escape_markdown(corpus.credit)} Digest {corpus.content.digest}.")


def get_corpus(name: str) -> Corpus | None:
    if source := topics.find(name):
        if source.files and not source.files.on_disk():
            st.info(f"{escape_markdown(source.title)} is not on this computer yet. {source.credit}")
            download_corpus_button(source.title, source.files)
            return None
        return load_corpus(name)
    waiting_uploads.renew()
    uploads.receive("A table of labels and texts", "topics")
    if table := uploads.understand("topics", topics.SCHEMA):
        with uploads.reported():
            documents = topics.parse_topics(table)
            uploads.warn(documents.notices)
            return topics.corpus_from_rows(f"./{table.name}", documents.rows)
    return None


@st.cache_resource(max_entries=4, show_spinner="Reading the documents…")
def load_corpus(name: str) -> Corpus:
    return topics.load(name)


def show_function(splits: Splits, sample: few_shot.TaskSample, g: Weighting) -> None:
    (task,) = sample.testing
    widgets.control("form")
    figure = function_chart(inspection.weight_curves(g, task), simulated=splits.corpus.simulated)
    plot(figure, "functions", "Three formulas for a word's weight", height=300)
    st.caption(
        "Naive Bayes ignores how many other texts have a word. TF-IDF punishes that, but trusts "
        "every repeat. The learned g is the first seed's."
    )

    names = {number: str(name) for number, name in enumerate(task.class_names, start=1)}
    number = widgets.menu("topic", titles=names, default=1, width=320)
    bar = st.column_config.ProgressColumn(format="%.2f", min_value=0, max_value=1)
    st.dataframe(
        inspection.weighted_words(g, sample.test_corpus, task, number - 1),
        hide_index=True,
        height=250,
        column_config=dict.fromkeys(inspection.weight_functions(g, task), bar),
    )
    st.caption("A weight is this class's lead over the others. The largest is scaled to 1.")


def ask_question(splits: Splits, sampling: SamplingConfig) -> None:
    view = session.current_view()
    question = widgets.segments("question", label_visibility="collapsed")
    methods, samplings = {
        "accuracy": (tuple(CLASSIFIERS), [sampling]),
        "train": (MAIN_METHODS, [replace(sampling, train=size) for size in few_shot.SIZES]),
        "penalty": (
            MAIN_METHODS,
            [replace(sampling, penalty=value) for value in few_shot.PENALTIES],
        ),
    }[question]
    plan = ExperimentConfig(seeds=view.seeds)
    experiment = few_shot.weighting_comparison(
        splits, methods, samplings, plan, TASKS_PER_SEED * view.seeds
    )
    follow(experiment, "weights", partial(lay_out, question, splits.corpus.simulated))


def lay_out(question: str, simulated: bool) -> Draw:
    is_penalty, form = question == "penalty", session.current_view().form
    verdict_of = weighting_text.penalty_verdict if is_penalty else weighting_text.accuracy_verdict
    verdict = slot("verdict")
    if question == "accuracy":
        left, right = st.columns(2, gap="medium")
        with left:
            chart = Chart("leads", "Each method's paired difference from the best baseline", 320)
        table = right.container(key="table").empty()
    else:
        title = SamplingConfig.settings()[question].title
        chart = Chart(question, f"Accuracy against {title.lower()}")
    reading, caption = slot("reading"), st.empty()

    def draw(records: pd.DataFrame) -> None:
        if records.empty:
            return
        verdict.markdown(f"**{verdict_of(records, form)}**")
        if question == "accuracy":
            chart.draw(gain_chart(weighting_text.paired_gains(records), simulated=simulated))
            table.table(weighting_text.table(records), hide_index=True)
            reading.markdown(weighting_text.summary(records))
        else:
            means = weighting_text.method_means(records, question)
            chart.draw(sensitivity_chart(means, question, title, simulated=simulated))
            describe = weighting_text.penalty_summary if is_penalty else weighting_text.size_summary
            reading.markdown(describe(records))
        caption.caption(weighting_text.caption(records))

    return draw


if __name__ == "__main__":
    site.run(main)
