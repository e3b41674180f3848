import numpy as np
import pytest
from htla.experiments.agenda import Agenda
from htla.experiments.study import Study

from htla import datasets
from htla.active.strategies import STRATEGIES
from htla.analysis.intervals import learning_curves
from htla.config import ExperimentConfig, LearnerConfig
from htla.experiments.splits import Splits
from htla.reporting.charts.accuracy import accuracy_chart
from htla.reporting.charts.shared_space import map_chart
from tests.support.samples import corpus_of, run_rounds, small_rows

ALL = tuple(STRATEGIES)


def study(rows=None, k=10):
    return Study(Splits(corpus_of(rows or small_rows())), LearnerConfig(), k)


def perform(jobs):
    for job in jobs:
        job(None)


def test_results_do_not_depend_on_the_order_in_which_they_are_asked_for():
    shuffled = study()
    shuffled.measure_reference(1)
    for strategy, seed, round_ in [("design", 1, 1), ("mmd", 0, 4), ("random", 1, 2)]:
        shuffled.reach(strategy, seed, round_)
    agenda = Agenda(shuffled, ALL, range(2), 3)
    perform(agenda.round_jobs())
    straight = run_rounds(
        corpus_of(small_rows()), ALL, ExperimentConfig(10, 3, seeds=2), LearnerConfig()
    )
    assert agenda.records().drop(columns="seconds").equals(straight.drop(columns="seconds"))


def test_an_interrupted_round_leaves_nothing_behind():
    def interrupt(*_):
        raise KeyboardInterrupt

    interrupted, calm = study(), study()
    interrupted.reach("design", 0, 1)
    with pytest.raises(KeyboardInterrupt):
        interrupted.reach("design", 0, 2, interrupt)
    assert len(interrupted.rounds("design", 0)) == 1
    for each in (interrupted, calm):
        each.reach("design", 0, 2)
    assert interrupted.rounds("design", 0)[1].picks == calm.rounds("design", 0)[1].picks


def test_words_are_a_running_total_of_the_sources_bought():
    sources = {row.id: row.source for row in small_rows()}
    records = run_rounds(
        corpus_of(small_rows()), ["design"], ExperimentConfig(seeds=1), LearnerConfig()
    )
    words = [sum(len(sources[id_].split()) for id_ in picks) for picks in records["picks"]]
    assert records["words"].tolist() == np.cumsum(words).tolist()


def test_random_runs_on_until_the_saving_is_settled_or_the_pool_is_empty():
    agenda = Agenda(study(), ("random", "design"), range(4), 1)
    perform(agenda.round_jobs())
    assert not agenda.savings()["design"].settled
    perform(agenda.saving_jobs())
    found = agenda.savings()["design"]
    assert found.settled or found.explored == 10
    assert agenda.records()["round"].max() == 1


def test_the_reference_lines():
    agenda = Agenda(study(k=100), ("random",), range(2), 1)
    assert agenda.reference_lines() == {}
    perform([*agenda.round_jobs(), *agenda.reference_jobs()])
    labels = [row.label for row in small_rows() if not row.source]
    assert agenda.reference_lines() == {
        "Always the commonest class": max(map(labels.count, labels)) / len(labels),
        "Whole pool translated": agenda.records()["accuracy"].mean(),
    }


@pytest.mark.parametrize("binary", [False, True])
def test_the_labelled_documents_hold_still_on_the_map(binary):
    rows = datasets.load("sim:en-de").content.split(0)
    if binary:
        rows = [row._replace(label=row.label and str(row.label < "m")) for row in rows]
    rounds = study(rows, k=20)
    rounds.reach("design", 0, 3)
    first, third = (rounds.map("design", 0, round_) for round_ in (1, 3))
    moved = np.hypot(first["x"] - third["x"], first["y"] - third["y"])
    assert first.loc[first["label"] != "", ["x", "y"]].std().min() > 0.5
    labelled, target = (
        moved[rows].mean() for rows in (first["label"] != "", first["role"] == "target")
    )
    assert labelled < min(0.2, target / 2)
    assert third["role"].value_counts()[["picked", "bought"]].tolist() == [20, 40]


def test_markup_stays_text_on_the_map():
    rows = [
        r._replace(source=r.source and f"<b>{r.source}", label=r.label and f"<i>{r.label}")
        for r in small_rows()
    ]
    marked = study(rows)
    marked.reach("random", 0, 1)
    figure = map_chart(marked.map("random", 0, 1), marked.anchors(0), ("a", "b"), "random")
    assert all(text.startswith("&lt;b&gt;") for text in figure.data[0].hovertext)
    assert [note.text[:9] for note in figure.layout.annotations] == ["&lt;i&gt;"] * 5


def test_the_chart_draws_the_means_and_says_that_they_are_simulated():
    agenda = Agenda(study(), ALL, range(2), 2)
    perform(agenda.round_jobs())
    records = agenda.records()
    figure = accuracy_chart(learning_curves(records), budget=50, references={}, simulated=True)
    lines = {trace.name: trace for trace in figure.data if trace.name}
    expected = records[records["strategy"] == "mmd"].groupby("round")["accuracy"].mean()
    assert lines["Active (paper)"].y == pytest.approx(expected.tolist())
    assert len({trace.line.dash for trace in lines.values()}) == 3
    assert figure.layout.annotations[0].text == "Simulated data"
