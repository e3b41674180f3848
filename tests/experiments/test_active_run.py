from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from htla import datasets
from htla.active.learner import ActiveLearner
from htla.analysis.curves import Curves
from htla.compute.cache import Cache
from htla.compute.splits import Splits
from htla.experiments.active_run import ActiveRun, ActiveRunJob
from htla.experiments.map_layout import document_map
from htla.experiments.saving_run import SavingRun
from htla.reporting.charts.accuracy import accuracy_spec
from htla.reporting.charts.shared_space import map_chart
from htla.settings import DEFAULT_STRATEGIES, ExperimentConfig, LearnerConfig
from tests.support.samples import corpus_of, run_rounds, small_rows

ALL = DEFAULT_STRATEGIES
CONFIG = LearnerConfig(rank=20)  # Twice as quick as the default cap.


def new_run(strategies, rounds, seeds=1, seed=0, k=10, rows=None, kind=ActiveRun):
    plan = ExperimentConfig(k, rounds, seed, seeds)
    return kind(Splits(corpus_of(rows or small_rows())), strategies, plan, CONFIG)


def untimed(records):
    return records.drop(columns="seconds")


@pytest.fixture
def computed(monkeypatch):
    """The rounds that are computed."""
    rounds, compute = [], ActiveRunJob.compute
    monkeypatch.setattr(
        ActiveRunJob, "compute", lambda job, *rest: rounds.append(job.round) or compute(job, *rest)
    )
    return rounds


def test_results_do_not_depend_on_the_order_in_which_they_are_asked_for(folders):
    new_run(["design"], 1, seed=1, kind=SavingRun).run(cache=Cache())
    for strategy, seed, rounds in [("mmd", 0, 4), ("random", 1, 2)]:
        new_run([strategy], rounds, seed=seed).run(cache=Cache())
    shuffled = new_run(ALL, 3, seeds=2).run(cache=Cache())
    assert untimed(shuffled).equals(untimed(new_run(ALL, 3, seeds=2).run()))


def test_rounds_are_those_of_one_learner_that_is_never_stored():
    run = new_run(["design"], 3)
    featurized, oracle, _ = run.splits[0]
    learner = ActiveLearner(featurized, CONFIG, 0)
    rounds = learner.rounds("design", [10] * 3, oracle)
    for record, (proposal, after) in zip(run.run().itertuples(), rounds, strict=True):
        assert (list(proposal.ids), after.summary.objective) == (record.picks, record.objective)


def test_strategies_that_drew_alike_share_a_fit_at_any_price(monkeypatch):
    solves, solve = [], ActiveLearner.solve
    monkeypatch.setattr(ActiveLearner, "solve", lambda *given: solves.append(1) or solve(*given))
    (run := new_run(["random", "mmd"], 2)).run()
    assert len(solves) == 3
    ActiveRun(run.splits, ["random"], run.plan, replace(CONFIG, pay="word", term_price=3)).run()
    assert len(solves) == 3


def test_a_longer_run_continues_a_shorter_one(folders, computed):
    expected = new_run(["design"], 4).run()
    new_run(["design"], 2).run(cache=Cache())
    computed.clear()
    continued = new_run(["design"], 4).run(cache=Cache())
    assert computed == [3, 4]
    pd.testing.assert_frame_equal(untimed(continued), untimed(expected), check_exact=True)


def test_rounds_past_the_end_of_the_pool_are_never_computed(computed):
    run = new_run(["random"], 10_000, k=60)
    assert run.run()["pairs"].tolist() == [60, 100]
    assert (computed, run.progress().share) == ([1, 2], 1)


def test_an_interrupted_round_leaves_nothing_behind():
    def interrupt(*_):
        raise KeyboardInterrupt

    interrupted = new_run(["design"], 2)
    first, second = (interrupted.job("design", 0, round_) for round_ in (1, 2))
    interrupted.finish(first, result := first.compute(interrupted.splits, [], None))
    with pytest.raises(KeyboardInterrupt):
        second.compute(interrupted.splits, result.records, interrupt)
    assert len(interrupted.rounds("design")) == 1
    assert untimed(interrupted.run()).equals(untimed(new_run(["design"], 2).run()))


def test_words_are_a_running_total_of_the_sources_bought():
    sources = {row.id: row.source for row in small_rows()}
    records = run_rounds(
        corpus_of(small_rows()), ["design"], ExperimentConfig(seeds=1), LearnerConfig()
    )
    words = [sum(len(sources[id_].split()) for id_ in picks) for picks in records["picks"]]
    assert records["words"].tolist() == np.cumsum(words).tolist()


@pytest.mark.slow
def test_random_runs_on_until_the_saving_is_settled_or_the_pool_is_empty():
    class Watched(SavingRun):
        def follow_up(self):
            settled.append(self.curves().savings(1)["design"].multiple.settled)
            return super().follow_up()

    run, settled = new_run(("random", "design"), 1, seeds=4, kind=Watched), []
    run.run()
    assert len(settled) > 1 and not any(settled[:-1])
    saved = run.curves().savings(1)["design"].multiple
    assert saved.settled or saved.explored == 10
    assert run.curves().records["round"].max() == 1


def test_the_reference_lines():
    run = new_run(("random",), 1, seeds=2, k=100, kind=SavingRun)
    assert run.curves().references == {}
    records = run.run()
    labels = [row.label for row in small_rows() if not row.source]
    assert run.curves().references == {
        "Always the commonest class": max(map(labels.count, labels)) / len(labels),
        "Whole pool translated": records["accuracy"].mean(),
    }


def map_of(run, strategy, round_):
    batches = [result.records[0]["picks"] for result in run.rounds(strategy)[:round_]]
    return document_map(run.splits, run.job(strategy, 0, round_), batches)


@pytest.mark.parametrize("binary", [False, True])
def test_the_labelled_documents_hold_still_on_the_map(binary):
    rows = datasets.load("sim:en-de").content.split(0)
    if binary:
        rows = [row._replace(label=row.label and str(row.label < "m")) for row in rows]
    run = new_run(["design"], 3, k=20, rows=rows)
    run.run()
    first, third = (map_of(run, "design", round_).documents for round_ in (1, 3))
    moved = np.hypot(first["x"] - third["x"], first["y"] - third["y"])
    assert first.loc[first["classes"].map(bool), ["x", "y"]].std().min() > 0.5
    labelled, target = (
        moved[rows].mean() for rows in (first["classes"].map(bool), first["role"] == "target")
    )
    assert labelled < min(0.2, target / 2)
    assert third["role"].value_counts()[["picked", "bought"]].tolist() == [20, 40]


def test_markup_stays_text_on_the_map():
    rows = [
        r._replace(source=r.source and f"<b>{r.source}", label=r.label and f"<i>{r.label}")
        for r in small_rows()
    ]
    run = new_run(["random"], 1, rows=rows)
    run.run()
    figure = map_chart(*map_of(run, "random", 1), ("a", "b"), "random")
    assert all(text.startswith("&lt;b&gt;") for text in figure.data[0].hovertext)
    assert [note.text[:9] for note in figure.layout.annotations] == ["&lt;i&gt;"] * 5


def test_the_chart_draws_the_means_and_says_that_they_are_simulated():
    records = new_run(ALL, 2, seeds=2).run()
    figure = go.Figure(accuracy_spec(Curves(records), budget=50))
    lines = {trace.name: trace for trace in figure.data if trace.name}
    expected = records[records["strategy"] == "mmd"].groupby("round")["accuracy"].mean()
    assert lines["Active (paper)"].y == pytest.approx(expected.tolist())
    assert len({trace.line.dash for trace in lines.values()}) == 3
    assert figure.layout.annotations[0].text == "Simulated data"
