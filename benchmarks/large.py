"""A project of any size, on simulated text with a vocabulary that grows as a real one does."""

import os
import string
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.release import ROOT, environment
from htla.datasets.corpus import Row
from htla.projects.file import ProjectFile
from tests.support.driver import HTLA
from tests.support.samples import save
from tests.support.translator import hand_back, records, untranslated

VOCABULARY, TOPICS, LENGTH = 200_000, 8, 100


def documents(count: int) -> list[Row]:
    """Of about 100 words each, in the usual shares of labelled, pool and target documents."""
    rng, letters = np.random.default_rng(0), np.array(list(string.ascii_lowercase))
    source, target = (
        np.array(["".join(rng.choice(letters, size)) for size in rng.integers(2, 11, VOCABULARY)])
        for _ in range(2)
    )
    zipf = np.cumsum(1 / np.arange(3, VOCABULARY + 3) ** 1.1)
    rows = []
    for number in range(count):
        topic, role = rng.integers(TOPICS), rng.random()
        words = np.searchsorted(zipf, zipf[-1] * rng.random(rng.poisson(LENGTH) + 1))
        on_topic = rng.random(len(words)) < 0.15
        words[on_topic] = (200 + words[on_topic] * TOPICS + topic) % VOCABULARY
        row = Row(str(number), " ".join(source[words]), " ".join(target[words]), f"topic {topic}")
        hidden = "target" if role < 0.35 else "label" if role < 0.75 else "source"
        rows.append(row._replace(**{hidden: ""}))
    return rows


def cost_of(folder: Path, *arguments: object) -> tuple[float, float]:
    """The seconds and the peak gigabytes of one command, by the version in this folder."""
    line, started = [*HTLA, *map(str, arguments)], time.perf_counter()
    variables = os.environ | environment(folder)
    with subprocess.Popen(line, cwd=folder, env=variables, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed.")
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - started, usage.ru_maxrss * unit / 1e9


def project_costs(count: int, folder: Path = ROOT) -> dict[str, tuple[float, float]]:
    rows, measured = documents(count), partial(cost_of, folder, "project")
    # With a cache of its own, so that no earlier run's fits are found.
    with tempfile.TemporaryDirectory() as name, mock.patch.dict(os.environ, HTLA_CACHE=name):
        path, out = Path(name, "large.htla"), Path(name, "out.csv")
        costs = {
            "new": measured("new", path, "--data", save(untranslated(rows), Path(name, "in.csv")))
        }
        costs["first next"] = measured("next", path, "--k", 100, "--out", out)
        costs["add"] = measured("add", path, hand_back(out, records(out), rows))
        costs["second next"] = measured("next", path, "--out", out)
        costs["predict"] = measured("predict", path, "--out", out)
        costs["predict again"] = measured("predict", path, "--out", out)
        measured("label", path, "--out", out)
        measured("add", path, save([rows[int(row["id"])] for row in records(out)], out))
        assert len(ProjectFile(path).read().target_labels.sample) == 100
        costs["predict with 100 labels"] = measured("predict", path, "--out", out)
    return costs
