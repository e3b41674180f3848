"""A project's time and memory as it grows, and its accuracy on documents that come later."""

import os
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks.support import tasks
from benchmarks.support.commands import command, records_of
from benchmarks.support.report import difference, percent, table
from benchmarks.support.scale import ROOT, Scale, Targets, run
from htla import datasets
from htla.datasets.corpus import Row
from htla.models.limits import MAX_CLASSES
from htla.tables.writing import table_bytes
from tests.support.driver import HTLA
from tests.support.samples import save
from tests.support.translator import as_a_user_has_them, hand_back, records

VOCABULARY, TOPICS, LENGTH = 200_000, 8, 100
OTHER_SCRIPTS = [f"sib200:eng_Latn-{code}" for code in ("hin_Deva", "tha_Thai", "zho_Hans")]


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    gigabytes: float  # At the peak.


def languages(rng: np.random.Generator, vocabulary: int) -> list[np.ndarray]:
    """The made-up words of the source, and their translations, the commonest first."""
    letters = np.array(list(string.ascii_lowercase))
    return [
        np.array(["".join(rng.choice(letters, size)) for size in rng.integers(2, 11, vocabulary)])
        for _ in range(2)
    ]


def documents(count: int, vocabulary: int, topics: int = TOPICS) -> list[Row]:
    """Simulated texts of about 100 words, whose vocabulary grows as a real one does."""
    source, target = languages(rng := np.random.default_rng(0), vocabulary)
    zipf = np.cumsum(1 / np.arange(3, vocabulary + 3) ** 1.1)
    rows = []
    for number in range(count):
        topic, role = rng.integers(topics), rng.random()
        words = np.searchsorted(zipf, zipf[-1] * rng.random(rng.poisson(LENGTH) + 1))
        on_topic = rng.random(len(words)) < 0.15
        words[on_topic] = (200 + words[on_topic] * topics + topic) % vocabulary
        row = Row(str(number), " ".join(source[words]), " ".join(target[words]), f"topic {topic}")
        hidden = "target" if role < 0.35 else "label" if role < 0.75 else "source"
        rows.append(row._replace(**{hidden: ""}))
    return rows


def command_cost(path: Path, action: str, *arguments: object) -> Cost:
    """Of a project's command, in a process of its own."""
    # With a cache of its own, so that no earlier run's fits are found.
    variables = os.environ | {"HTLA_CACHE": str(path.parent), "OMP_NUM_THREADS": "1"}
    line, started = [*HTLA, "project", action, path, *arguments], time.perf_counter()
    with subprocess.Popen(line, cwd=ROOT, env=variables, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"`htla project {action}` failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak)


def project_costs(rows: list[Row], folder: Path) -> dict[str, Cost]:
    cost, out = partial(command_cost, folder / "large.htla"), folder / "out.csv"
    data = save(as_a_user_has_them(rows), folder / "in.csv")
    costs = {"new": cost("new", "--data", data, "--strategy=design")}
    costs["first next"] = cost("next", "--k=100", "--out", out)
    costs["add"] = cost("add", hand_back(out, records(out), rows))
    costs["second next"] = cost("next", "--out", out)
    costs["predict"] = cost("predict", "--out", out)
    costs["label"] = cost("label", "--out", out)
    costs["add labels"] = cost("add", save([rows[int(row["id"])] for row in records(out)], out))
    costs["predict with labels"] = cost("predict", "--out", out)
    costs["then status"] = cost("status")
    return costs


def growth(scale: Scale) -> Targets:
    counts, costs = scale.size([10_000, 100_000], [300]), []
    for count in counts:
        rows = documents(count, scale.size(VOCABULARY, 1_000))
        costs.append(project_costs(rows, Path(tempfile.mkdtemp(dir=scale.scratch))))
    table(
        "A project of simulated documents",
        ["Command", *(f"{count:,} documents" for count in counts)],
        [[step, *("{0:.0f} s, {2:.2f} GB".format(*c[step]) for c in costs)] for step in costs[0]],
    )
    ratios = np.divide(costs[-1]["second next"], costs[0]["second next"])
    return {
        "a batch's time and memory grow at most 12-fold": ratios.max() <= 12,
        "no command takes over 4 GB": all(each.gigabytes <= 4 for each in costs[-1].values()),
    }


def fit_costs(
    scale: Scale,
    rows: list[Row],
    entries: Sequence[tuple] = (),
    steps: Sequence[str] = ("status", "next", "predict --data"),
) -> dict[str, Cost]:
    """Of a project with 100 pairs, a sample of 100 labels and this glossary."""
    folder, count = Path(tempfile.mkdtemp(dir=scale.scratch)), scale.size(100, 5)
    cost, out = partial(command_cost, folder / "job.htla"), folder / "out.csv"
    known = {row.label for row in rows if row.source}
    pairs = [row for row in rows if row.source and row.target][:count]
    sample = [row for row in rows if not row.source and row.label in known][:count]
    kept = {row.id: row for row in (*pairs, *sample)}
    data = save([kept.get(row.id, row) for row in as_a_user_has_them(rows)], folder / "in.csv")
    options = ["--data", data, "--table-labels=sample", "--strategy=mixed"]
    if entries:
        path = folder / "glossary.csv"
        path.write_bytes(table_bytes(path.name, ["source", "target"], entries))
        options += ["--glossary", path]
    cost("new", *options)
    later = save([row._replace(label="") for row in sample], folder / "later.csv")
    flags = {"status": [], "predict --data": ["--data", later, "--out", folder / "labels.csv"]}
    return {step: cost(step.split()[0], *flags.get(step, ["--out", out])) for step in steps}


def compare(title: str, cases: dict[str, dict[str, Cost]]) -> list[Cost]:
    """Print each command's processor time against the first case's. Gives the costs of `status`."""
    first = next(iter(cases.values()))

    def cell(step: str, cost: Cost) -> str:
        ratio = cost.processor_seconds / first[step].processor_seconds
        return f"{ratio:.1f}× ({cost.processor_seconds:.0f} s), {cost.gigabytes:.2f} GB"

    rows = [[name, *starmap(cell, costs.items())] for name, costs in cases.items()]
    table(f"Processor time and peak memory {title}", ["Project", *first], rows)
    return [costs["status"] for costs in cases.values()]


def glossary(scale: Scale) -> Targets:
    vocabulary, used, size = scale.size((VOCABULARY, 2_000, 40_000), (1_000, 20, 200))
    rows, rng = documents(scale.size(4_000, 300), vocabulary), np.random.default_rng(0)
    entries = list(dict(zip(*languages(rng, vocabulary), strict=True)).items())
    rare = [entries[i] for i in used + rng.choice(len(entries) - used, size - used, replace=False)]
    cases = {
        "No glossary": [],
        f"The {used:,} commonest words": entries[:used],
        f"{size:,} entries, with those": entries[:used] + rare,
    }
    costs = {name: fit_costs(scale, rows, given) for name, given in cases.items()}
    none, _, whole = compare(f"with {len(rows):,} documents", costs)
    return {"a large glossary at most doubles status's cost": np.divide(whole, none)[1:].max() <= 2}


def classes(scale: Scale) -> Targets:
    count, vocabulary = scale.size((10_000, 20_000), (300, 1_000))
    sizes = scale.size([TOPICS, 500, MAX_CLASSES], [TOPICS, 20])
    costs = {f"{n:,} classes": fit_costs(scale, documents(count, vocabulary, n)) for n in sizes}
    few, *_, most = compare(f"with {count:,} documents", costs)
    ratio = most.processor_seconds / few.processor_seconds
    return {
        "time grows no faster than the classes": ratio <= sizes[-1] / sizes[0],
        "with the most classes, status takes at most 2 GB": most.gigabytes <= 2,
    }


def accuracy(rows: list[Row], queried: list[Row], batches: list[int], **settings: object) -> float:
    """On the queried documents, of a project of these rows that has bought these batches."""
    with tempfile.TemporaryDirectory() as name, patch.dict(os.environ, HTLA_CACHE=name):
        path, out = Path(name, "job.htla"), Path(name, "out.csv")
        given = save(as_a_user_has_them(rows), Path(name, "in.csv"))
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
    # Costs come first, since a child's peak memory starts from this process's.
    run(__doc__, glossary, classes, growth, new_documents)
