"""A project under fire, and on other scripts."""

import contextlib
import io
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.report import difference, level, table, verdicts
from benchmarks.tasks import JAVANESE
from htla import datasets
from htla.analysis.intervals import estimate
from htla.io.grids import Place
from htla.projects import edits
from htla.projects.batch_import import Batch, BatchRow
from htla.projects.file import ProjectFile
from htla.projects.project import Project, create
from htla.projects.state import ProjectSettings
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


def accuracies(spec: str, strategy: str, batches: list[int], seed: int) -> tuple[float, float]:
    """On the project's own target documents; and on new ones, from a project with other ones."""
    rows = datasets.load(spec).content.split(seed)
    texts, targets = {row.id: row.target for row in rows}, [row for row in rows if not row.source]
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
                batch = project.next_batch(k, lambda _: None).rows
                filled = [BatchRow(Place(0), id_, source, texts[id_]) for id_, source, *_ in batch]
                edits.add(project.store, Batch("", filled))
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


if __name__ == "__main__":
    with threadpool_limits(1):
        verdicts(kills() | scripts())
