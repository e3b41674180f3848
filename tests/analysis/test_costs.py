"""The budget view's estimates, and the report."""

import html
import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest

from htla.analysis.costs import CostQuery, Costs
from htla.analysis.curves import Curves
from htla.compute.cache import Cache
from htla.compute.splits import Splits
from htla.experiments.active_run import ActiveRun, ActiveRunJob, ReferenceJob
from htla.experiments.saving_run import SavingRun
from htla.reporting import cost_text
from htla.settings import ExperimentConfig, LearnerConfig
from tests.support.samples import RANDOM, corpus_of, made_up_rounds, save, small_rows


def answer(records, price=2, per="document", **aim):
    costs = Costs(Curves(records), CostQuery(price, per, "$", **aim))
    assert len(cost_text.strategies_table(costs)) == len(costs.answers)
    return *costs.answers.values(), " ".join(cost_text.strategies_statement(costs))


def test_a_target_is_priced_between_rounds():
    random, design, headline = answer(made_up_rounds(), target=0.65)
    assert random.bought["pairs"] == pytest.approx(35)
    assert design.bought == pytest.approx({"pairs": 17.5, "words": 5_250, "terms": 0})
    assert (random.cost.value, design.cost.value, design.saved.value) == pytest.approx((70, 35, 2))
    assert headline.startswith(
        "To label 65% correctly, Active (ours) costs $35, and Random costs $70."
    )


def test_longer_documents_can_turn_a_saving_into_a_loss():
    _, design, headline = answer(made_up_rounds(), price=0.01, per="word", target=0.65)
    assert design.saved.value == pytest.approx(3_500 / 5_250)
    assert "Random costs 0.7× as much" in headline


def test_a_budget_gives_an_accuracy_and_the_saving_of_the_one_estimator():
    records = made_up_rounds(noise=0.02)
    _, design, _ = answer(records, budget=40)
    assert design.saved[:3] == pytest.approx(Curves(records).savings(2)["design"].multiple[:3])
    random, design, _ = answer(made_up_rounds(), budget=50)
    assert (random.accuracy.value, design.accuracy.value) == pytest.approx((0.55, 0.725))


@pytest.mark.parametrize(
    ("aim", "bound", "pairs", "words"),
    [
        ({"target": 0.78}, "beyond", 30, "needs more than $60"),
        ({"target": 0.3}, "first", 10, "costs at most $20"),
        ({"budget": 1e6}, "beyond", 30, "was run only as far as $60"),
        ({"budget": 5}, "short", 10, "cannot buy its first batch"),
    ],
)
def test_nothing_is_extrapolated(aim, bound, pairs, words):
    _, design, headline = answer(made_up_rounds(), **aim)
    assert (design.limit, design.bought["pairs"], design.saved) == (bound, pairs, None)
    assert words in headline
    assert "cannot show a saving" in headline


def test_the_headline_says_what_it_cannot_be_sure_of():
    equals = [answer(made_up_rounds(0.05, 10, RANDOM, draw), target=0.62)[-1] for draw in range(40)]
    assert 33 <= sum("within the noise" in headline for headline in equals) < 40
    assert "within the noise" not in answer(made_up_rounds(0.01), target=0.62)[-1]
    assert "one seed" in answer(made_up_rounds(seeds=1), target=0.62)[-1]
    assert "too few seeds" in answer(made_up_rounds(0.01, seeds=3), target=0.62)[-1]
    assert "at least 1.5× as much" in answer(made_up_rounds(), target=0.45)[-1]
    assert (
        "Random costs at least 2.7×" in answer(made_up_rounds(design=[0.5, 0.9]), target=0.85)[-1]
    )
    assert "interval 0.0× to" in answer(made_up_rounds(0.05, design=[0.5, 0.62]), target=0.62)[-1]
    unscored = made_up_rounds().assign(accuracy=np.nan)
    assert not Costs(Curves(unscored), CostQuery(2, "word", "$", 0.5)).answers


@pytest.mark.slow
def test_a_result_does_not_depend_on_how_far_another_visitor_took_the_run(folders):
    def extended(cache):
        run = SavingRun(splits, names, ExperimentConfig(5, 2, seeds=2), config)
        return run.run(cache=cache).drop(columns="seconds")

    splits, names, cache = Splits(corpus_of(small_rows())), ("random", "design"), Cache()
    config = LearnerConfig(rank=20)
    alone = extended(None)
    for name, rounds in {"random": 20, "design": 3}.items():
        plan = ExperimentConfig(5, rounds, seeds=2)
        ActiveRun(splits, [name], plan, config).run(cache=cache)
    assert 2 < alone["round"].max() < 20
    pd.testing.assert_frame_equal(extended(cache), alone)


QUICK = "--k", 20, "--rounds", 2, "--seeds", 2, "--rank", 20


def test_a_prepared_summary_is_not_computed_again(command, folders, tmp_path, monkeypatch):
    line = "run", "--data", save(small_rows(), tmp_path / "t.csv"), *QUICK, "--summary", "--cache"
    first = command(*line, "--format", "json")
    for job in (ActiveRunJob, ReferenceJob):
        monkeypatch.setattr(job, "compute", None)
    assert command(*line, "--format", "json") == first
    assert json.loads(first[1])[-1]["saved"]


def test_a_report_keeps_text_as_text_and_its_command_repeats_it(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = save(small_rows(), tmp_path / "-<img src=x> 'a' $(b).csv")
    flags = "--lam", 0.5, "--strategy", "design,random", "--seed", 4, "--format", "csv"
    status, out, _ = command("run", "--data", table, *QUICK, *flags, "--report", "first.html")
    assert (status, len(out.splitlines())) == (0, 9)
    first = (tmp_path / "first.html").read_text(encoding="utf-8")
    body = first.partition("<h1>")[2]
    assert "<img" not in body
    assert str(tmp_path) not in first
    for expected in ("&lt;img src=x&gt;", "Your own table.", "Digest", "Random needs", "0.5"):
        assert expected in body

    _, *words = shlex.split(html.unescape(re.search("<pre>(.*)</pre>", body)[1]))
    assert command(*words)[0] == 0
    again = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert len({re.sub(r"[0-9a-f-]{36}", "", each) for each in (first, again)}) == 1


def test_a_report_with_nothing_to_show_says_why(command, tmp_path):
    report = tmp_path / "report.html"
    assert command("run", *QUICK, "--gamma", 99, "--noise", 0.5, "--report", report)[0] == 0
    body = report.read_text(encoding="utf-8").partition("<h1>")[2]
    for expected in ("The completion is zero", "The data is simulated", "--noise=0.5"):
        assert expected in body
    poolless = save([row for row in small_rows() if row.id[0] != "P"], tmp_path / "t.csv")
    assert command("run", "--data", poolless, "--report", report)[0] == 0
    assert "The pool is empty" in report.read_text(encoding="utf-8")


def test_a_report_never_overwrites_a_table(command, tmp_path):
    table = save(small_rows(), tmp_path / "t.csv")
    before = table.read_bytes()
    status, _, err = command("run", "--data", table, "--report", table)
    assert (status, "must end in .html" in err, table.read_bytes()) == (2, True, before)
