"""What the explorer file holds. See tests/browser for its sliders."""

import html
import json
import re
import shlex

import pytest

from htla.compute.job import JobResult
from htla.compute.splits import Splits
from htla.experiments.active_run import ActiveRun
from htla.experiments.variations import runs_of, variations
from htla.reporting.explorer import explorer_file
from htla.settings import ExperimentConfig, LearnerConfig, SimulatorConfig
from tests.support.samples import DOCUMENT_STRATEGIES, corpus_of, save, small_rows

QUICK = "--rounds", 1, "--seeds", 1, "--rank", 10, "--model", "dmmc"


def ticks(page):
    return json.loads(re.search(r"const TICKS = (.*);", page)[1])


def test_it_holds_no_document_keeps_text_as_text_and_repeats(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = save(small_rows(), tmp_path / "<img src=x>.csv")
    line = "run", "--data", table, *QUICK, "--strategy", "random,words,mixed", "--lam", 0.5
    line += "--lexicon", "aligned"
    status, out, _ = command(*line, "--format", "json", "--explore", "a.html", "--report", "b.html")
    assert (status, len(json.loads(out))) == (0, 3)
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    body = page.partition("<h1>")[2]
    texts = [text for row in small_rows() for text in (row.source, row.target) if text]
    for private in ("<img", str(tmp_path), "word:", *(text.split(".")[0] for text in texts)):
        assert private not in body
    assert [tick["text"] for tick in ticks(page)[2]] == ["0", "0.1", "0.5", "1", "10"]
    assert "flatters" in ticks(page)[0][0]["warnings"][-1]

    _, *words = shlex.split(html.unescape(re.search("<pre>(.*)</pre>", body)[1]))
    assert command(*words)[0] == 0
    assert (tmp_path / "explore.html").read_text(encoding="utf-8") == page


@pytest.mark.slow
def test_a_run_of_hundreds_of_rounds_stays_under_ten_megabytes():
    splits, config = Splits(corpus_of(small_rows())), LearnerConfig(model="dmmc", rank=10)
    record = ActiveRun(splits, ["random"], ExperimentConfig(1, 1, seeds=1), config).run().iloc[0]
    chosen = ActiveRun(splits, DOCUMENT_STRATEGIES, ExperimentConfig(1, 250, seeds=2), config)
    varied = variations(chosen)
    for run in runs_of(varied):
        for job in list(run._pending):
            accuracy = (job.round + 7 * job.seed) / 307
            made_up = {"strategy": job.strategy, "seed": job.seed, "accuracy": accuracy}
            made_up |= {"round": job.round, "pairs": job.round}
            run.finish(job, JobResult([record.to_dict() | made_up]))
    page = explorer_file(chosen, varied, SimulatorConfig())
    assert len(page.encode()) < 8e6
    assert "Up to 250 translations" in ticks(page)[0][0]["rounds"][-1]["answer"]


def test_with_nothing_to_show_it_says_why(command, tmp_path):
    file, flags = tmp_path / "x.html", ("--strategy", "random", "--gamma", 99)
    table = save(small_rows(), tmp_path / "t.csv")
    assert command("run", "--data", table, *QUICK, *flags, "--explore", file)[0] == 0
    assert "The completion is zero" in ticks(file.read_text(encoding="utf-8"))[0][0]["warnings"][0]
    poolless = save([row for row in small_rows() if row.id[0] != "P"], tmp_path / "u.csv")
    assert command("run", "--data", poolless, "--explore", file)[0] == 0
    assert "The pool is empty" in file.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--explore", "x.csv"], "must end in .html"),
        (["--explore", "x.html", "--report", "./x.html"], "two names"),
        (["--explore", "x.html", "--mmd-bound", 0.1], "chooses λ itself"),
    ],
)
def test_bad_flags_are_refused_before_any_fit(command, tmp_path, monkeypatch, flags, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(ActiveRun, "run", None)
    status, _, err = command("run", *flags)
    assert (status, cause in err, list(tmp_path.iterdir())) == (2, True, [])
