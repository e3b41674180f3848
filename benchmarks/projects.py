"""A project under fire, on other scripts, and after many batches."""

import contextlib
import io
import os
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest import mock

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.report import difference, level, table, verdicts
from benchmarks.tasks import JAVANESE
from htla import datasets
from htla.analysis.intervals import estimate
from htla.cli import main
from htla.projects import edits
from htla.projects.batch_import import Batch, BatchRow
from htla.projects.file import ProjectFile
from htla.projects.project import Project, create
from htla.projects.state import ProjectSettings
from htla.tables.grids import Place
from tests.support.driver import HTLA
from tests.support.samples import small_rows
from tests.support.translator import kill_while_adding, untranslated

SEEDS = range(1_000, 1_010)


def kills() -> dict[str, bool]:
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stderr(io.StringIO()):
        moments = np.random.default_rng(0).random(100)
        outcomes = Counter(kill_while_adding(Path(folder), small_rows(), moments, labels=True))
    rows = [
        ["Yes" if inside else "No", f"{share:.0%}", n]
        for (inside, share), n in sorted(outcomes.items())
    ]
    table(
        "Killed 100 times in an `add` that migrates the file",
        ["Inside the write", "Of the file was there", "Times"],
        rows,
    )
    return {
        "every kill left all of the file or none": all(share in (0, 1) for _, share in outcomes),
        "some kills fell inside the write": any(inside for inside, _ in outcomes),
    }


def translate(project: Project, k: int, rows: list) -> None:
    texts, batch = {row.id: row.target for row in rows}, project.next_batch(k, lambda _: None).rows
    filled = [BatchRow(Place(0), id_, source, texts[id_]) for id_, source, *_ in batch]
    edits.add(project.store, Batch("", filled))


def accuracies(spec: str, strategy: str, batches: list[int], seed: int) -> tuple[float, float]:
    """On the project's own target documents; and on new ones, from a project with other ones."""
    rows = datasets.load(spec).content.split(seed)
    targets = [row for row in rows if not row.source]
    queried, scores = targets[::2], []
    for inside in (targets, targets[1::2]):
        with tempfile.TemporaryDirectory() as folder:
            project, sources = (
                Project(ProjectFile(Path(folder, "p"))),
                [row for row in rows if row.source],
            )
            create(
                project.store, untranslated(sources + inside), ProjectSettings("", strategy, seed)
            )
            for k in batches:
                translate(project, k, rows)
            labels = {
                id_: label
                for id_, _, label, *_ in project.predictions(
                    lambda _: None, [] if inside is targets else queried
                ).rows
            }
        scores.append([labels.get(row.id) == row.label for row in targets])
    return np.mean(scores[0]), np.mean(scores[1][::2]) - np.mean(scores[0][::2])


def scripts() -> dict[str, bool]:
    jobs = {JAVANESE: ("design", [20] * 5, 0.65)}
    jobs |= {
        f"sib200:eng_Latn-{c}": ("random", [200], 0.38)
        for c in ("hin_Deva", "tha_Thai", "zho_Hans")
    }
    rows, targets = [], {}
    for spec, (strategy, batches, goal) in jobs.items():
        in_project, new = map(
            estimate, np.transpose([accuracies(spec, strategy, batches, s) for s in SEEDS])
        )
        rows.append(
            [f"`{spec}`", f"{sum(batches)}, by `{strategy}`", level(in_project), difference(new)]
        )
        targets[f"{spec} reaches {goal:.0%}"] = in_project.mean >= goal
    table("Projects", ["Task", "Pairs", "Accuracy in %", "New documents"], rows)
    return targets


def seconds(folder: Path, action: str) -> np.ndarray:
    """The least of five times for a command on a copy of the folder: whole, and without imports."""
    copy, times = folder.with_name("copy"), []
    line = ["project", action, str(copy / "p")]
    for run in [
        lambda: subprocess.run([*HTLA, *line], check=True, capture_output=True),
        lambda: main(line),
    ] * 5:
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(folder, copy)
        with (
            mock.patch.dict(os.environ, HTLA_CACHE=str(copy)),
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
        ):
            started = time.perf_counter()
            run()
            times.append(time.perf_counter() - started)
    return np.reshape(times, (-1, 2)).min(axis=0)


def many_batches() -> dict[str, bool]:
    """Each command, straight after a batch of ten has come back."""
    rows, times = datasets.load(JAVANESE).content.split(SEEDS[0]), {}
    with tempfile.TemporaryDirectory() as parent:
        folder, actions = Path(parent, "project"), ("next", "status", "predict")
        with mock.patch.dict(os.environ, HTLA_CACHE=str(folder)):
            project = Project(ProjectFile(folder / "p"))
            create(project.store, untranslated(rows), ProjectSettings(""))
            for number in range(1, 31):
                translate(project, 10, rows)
                if number in (2, 30):
                    times[number] = {action: seconds(folder, action) for action in actions}
    ratios = {action: times[30][action] / times[2][action] for action in actions}
    cells = [
        [a, *(f"{x:.2f}" for x in (times[2][a][0], times[30][a][0], *ratios[a]))] for a in actions
    ]
    table("Seconds", ["Command", "2 batches", "30 batches", "Ratio", "Without imports"], cells)
    return {
        f"`{action}` costs at most 1.5 times as much": ratios[action][0] <= 1.5
        for action in actions
    }


if __name__ == "__main__":
    with threadpool_limits(1):
        verdicts(many_batches() | kills() | scripts())
