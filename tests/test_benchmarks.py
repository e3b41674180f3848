"""Every benchmark runs its own code here, at a tiny size on simulated data."""

import os
import re
import runpy
import shutil
import sys
from itertools import islice

import pytest

from benchmarks.support.dense import Dense
from benchmarks.support.scale import ROOT, Scale
from htla.analysis import across_tasks
from htla.completion import factored
from htla.completion.objective import Problem
from tests.support.samples import block_matrix

TRACKED = across_tasks.FILE, ROOT / "docs/dashboard.gif"


def benchmarks():
    for path in sorted((ROOT / "benchmarks").glob("*.py")):
        source, marks = path.read_text(encoding="utf-8"), []
        if re.search(r"\b(subprocess|new_server)\b", source):
            marks.append(pytest.mark.slow)
        if "new_page" in source and not os.environ.get("CI"):
            is_missing = not shutil.which(os.environ.get("HTLA_BROWSER", "chromium"))
            marks.append(pytest.mark.skipif(is_missing, reason="it needs Chromium"))
        yield pytest.param(path, marks=marks, id=path.stem)


@pytest.mark.parametrize("path", list(benchmarks()))
def test_a_tiny_run_prints_whole_tables_and_changes_no_tracked_file(path, monkeypatch, capsys):
    before = [file.read_bytes() for file in TRACKED]
    monkeypatch.setattr(sys, "argv", [path.name, "--tiny"])
    runpy.run_path(str(path), run_name="__main__")
    printed = capsys.readouterr().out

    assert printed.startswith("A tiny run on simulated data.")
    tables = re.findall(r"(?:^\|.*\n)+", printed, re.MULTILINE)
    assert tables
    for table in tables:
        header, _, *rows = (line.split("|")[1:-1] for line in table.splitlines())
        assert rows, table
        assert all(len(row) == len(header) for row in rows), table
        assert re.search(r"\d\.\d", str(rows)), table
        assert not re.search(r"\b(nan|inf|None)\b", table), table
    assert [file.read_bytes() for file in TRACKED] == before


def test_only_the_reported_run_has_the_reported_tasks_and_replaces_a_tracked_file(tmp_path):
    reported, develop = (Scale(False, flag, tmp_path) for flag in (False, True))
    assert (reported.tasks(["a"], ["b"]), reported.seeds()) == (["a"], range(1_000, 1_010))
    assert (develop.tasks(["a"], ["b"]), develop.seeds()) == (["b"], range(10))
    assert reported.output(across_tasks.FILE) == across_tasks.FILE
    assert develop.output(across_tasks.FILE).parent == tmp_path


@pytest.mark.parametrize(("mu", "solver"), [(0, Dense.accelerated), (0.02, Dense.splitting)])
def test_the_dense_yardsticks_solve_the_same_problem(mu, solver):
    problem = Problem(block_matrix(0), gamma=0.5, mu=mu, lam=1)
    best = min(islice(solver(Dense(problem)), 1_000))
    strict = factored.StoppingCriteria(l1_tolerance=1e-7, smoothing=1e-5)
    assert best == pytest.approx(factored.solve(problem, 12, strict).objective, rel=1e-4)
