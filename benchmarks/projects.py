"""A project's time and memory as it grows, and its accuracy on documents that come later."""

import os
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.support import tasks
from benchmarks.support.commands import command, records_of
from benchmarks.support.report import difference, percent, table
from benchmarks.support.scale import ROOT, Scale, Targets, run
from htla import datasets
from htla.datasets.corpus import Row
from tests.support.driver import HTLA
from tests.support.samples import save
from tests.support.translator import hand_back, records, untranslated

VOCABULARY, TOPICS, LENGTH = 200_000, 8, 100
OTHER_SCRIPTS = [f"sib200:eng_Latn-{code}" for code in ("hin_Deva", "tha_Thai", "zho_Hans")]


def documents(count: int, vocabulary: int) -> list[Row]:
    """Simulated texts of about 100 words, whose vocabulary grows as a real one does."""
    rng, letters = np.random.default_rng(0), np.array(list(string.ascii_lowercase))
    source, target = (
        np.array(["".join(rng.choice(letters, size)) for size in rng.integers(2, 11, vocabulary)])
        for _ in range(2)
    )
    zipf = np.cumsum(1 / np.arange(3, vocabulary + 3) ** 1.1)
    rows = []
    for number in range(count):
        topic, role = rng.integers(TOPICS), rng.random()
        words = np.searchsorted(zipf, zipf[-1] * rng.random(rng.poisson(LENGTH) + 1))
        on_topic = rng.random(len(words)) < 0.15
        words[on_topic] = (200 + words[on_topic] * TOPICS + topic) % vocabulary
        row = Row(str(number), " ".join(source[words]), " ".join(target[words]), f"topic {topic}")
        hidden = "target" if role < 0.35 else "label" if role < 0.75 else "source"
        rows.append(row._replace(**{hidden: ""}))
    return rows


def project_costs(rows: list[Row], folder: Path) -> dict[str, tuple[float, float]]:
    """The seconds and the peak gigabytes of each command, in a process of its own."""
    path, out = folder / "large.htla", folder / "out.csv"
    # With a cache of its own, so that no earlier run's fits are found.
    variables = os.environ | {"HTLA_CACHE": str(folder), "OMP_NUM_THREADS": "1"}

    def cost(action: str, *arguments: object) -> tuple[float, float]:
        line, started = [*HTLA, "project", action, path, *arguments], time.perf_counter()
        with subprocess.Popen(line, cwd=ROOT, env=variables, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"`htla project {action}` failed.")
        unit = 1 if sys.platform == "darwin" else 1024
        return time.perf_counter() - started, usage.ru_maxrss * unit / 1e9

    costs = {"new": cost("new", "--data", save(untranslated(rows), folder / "in.csv"))}
    costs["first next"] = cost("next", "--k=100", "--out", out)
    costs["add"] = cost("add", hand_back(out, records(out), rows))
    costs["second next"] = cost("next", "--out", out)
    costs["predict"] = cost("predict", "--out", out)
    costs["label"] = cost("label", "--out", out)
    costs["add labels"] = cost("add", save([rows[int(row["id"])] for row in records(out)], out))
    costs["predict with labels"] = cost("predict", "--out", out)
    return costs


def growth(scale: Scale) -> Targets:
    counts, costs = scale.size([10_000, 100_000], [300]), []
    for count in counts:
        rows = documents(count, scale.size(VOCABULARY, 1_000))
        costs.append(project_costs(rows, Path(tempfile.mkdtemp(dir=scale.scratch))))
    table(
        "A project of simulated documents",
        ["Command", *(f"{count:,} documents" for count in counts)],
        [[step, *("{:.0f} s, {:.2f} GB".format(*c[step]) for c in costs)] for step in costs[0]],
    )
    ratios = np.divide(costs[-1]["second next"], costs[0]["second next"])
    return {
        "a batch's time and memory grow at most 12-fold": ratios.max() <= 12,
        "no command takes over 4 GB": all(size <= 4 for _, size in costs[-1].values()),
    }


def accuracy(rows: list[Row], queried: list[Row], batches: list[int], **settings: object) -> float:
    """On the queried documents, of a project of these rows that has bought these batches."""
    with tempfile.TemporaryDirectory() as name, patch.dict(os.environ, HTLA_CACHE=name):
        path, out = Path(name, "job.htla"), Path(name, "out.csv")
        given = save(untranslated(rows), Path(name, "in.csv"))
        command("project", "new", path, data=given, **settings)
        for k in batches:
            command("project", "next", path, k=k, out=out)
            command("project", "add", path, hand_back(out, records(out), rows))
        new = None if queried[0] in rows else save(queried, out)
        labels = records_of("project", "predict", path, data=new).set_index("id")["label"]
    return np.mean([labels[row.id] == row.label for row in queried])


def inside_and_outside(scale: Scale, spec: str, seed: int) -> list[float]:
    """The accuracy on half of the target documents, with them in the project and without."""
    rows = list(datasets.load(spec).content.split(seed))
    queried = [row for row in rows if not row.source][::2]
    others = [row for row in rows if row not in queried]
    strategy, batches = ("design", [20] * 5) if spec == tasks.JAVANESE else ("random", [200])
    return [
        accuracy(given, queried, scale.size(batches, [20]), strategy=strategy, seed=seed)
        for given in (rows, others)
    ]


def new_documents(scale: Scale) -> None:
    rows = []
    for spec in scale.tasks([tasks.JAVANESE, *OTHER_SCRIPTS]):
        cases = ((spec, seed) for seed in scale.seeds())
        inside, outside = np.transpose(scale.map(inside_and_outside, cases))
        rows.append([tasks.name(spec), percent(inside), difference(outside - inside)])
    table("Accuracy in %", ["Task", "In the project", "Change with `predict --data`"], rows)


if __name__ == "__main__":
    # Growth comes first, since a child's peak memory starts from this process's.
    run(__doc__, growth, new_documents)
