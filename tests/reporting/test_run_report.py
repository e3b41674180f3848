"""The summary and the report of `htla run`."""

import html
import json
import re
import shlex

import pandas as pd
import pytest

from htla.compute.cache import Cache
from htla.compute.splits import Splits
from htla.experiments.active_run import ActiveRun, ActiveRunJob, ReferenceJob
from htla.experiments.saving_run import SavingRun
from htla.settings import ExperimentConfig, LearnerConfig
from tests.support.samples import corpus_of, save, small_rows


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
    flags += "--budget", "12,5", "--per", "document", "--price", 3, "--label-price", 0.4
    flags += "--currency", "EUR", "--volume", 900, "--metric", "macro_f1", "--lexicon", "aligned"
    status, out, _ = command("run", "--data", table, *QUICK, *flags, "--report", "first.html")
    assert (status, len(out.splitlines())) == (0, 9)
    first = (tmp_path / "first.html").read_text(encoding="utf-8")
    body = first.partition("<h1>")[2]
    assert "<img" not in body
    assert str(tmp_path) not in first
    for expected in ("&lt;img src=x&gt;", "Your own table.", "Digest", "Random needs", "0.5"):
        assert expected in body
    assert re.search(r"<b>With €12\.50, [^<]* macro-F1", body.partition("<figure>")[0])
    assert "€3 to translate a document, €0.10 a single word and €0.40 a label" in body

    _, *words = shlex.split(html.unescape(re.search("<pre>(.*)</pre>", body)[1]))
    assert command(*words)[0] == 0
    again = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert len({re.sub(r"[0-9a-f-]{36}", "", each) for each in (first, again)}) == 1


def test_a_target_or_a_budget_is_answered_in_a_sentence(command, tmp_path):
    line = "run", "--data", save(small_rows(), tmp_path / "t.csv"), *QUICK, "--seeds", 1
    _, out, _ = command(*line, "--target", 40, "--labels", 10)
    assert re.search(r"Up to 40 translations and 10 labels,.*To reach 40% accuracy,", out, re.S)
    assert "Words first is left out" in out
    assert command(*line, "--target", 40, "--budget", 5)[0] == 2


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
