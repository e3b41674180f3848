import json
from functools import partial
from types import SimpleNamespace

import pytest

from htla.tables.writing import table_bytes
from tests.support.samples import save, small_rows
from tests.support.translator import hand_back, records, untranslated


@pytest.fixture
def job(tmp_path, command):
    path, out = tmp_path / "job.htla", tmp_path / "out.csv"

    def run(action, *more):
        return command("project", action, path, *more)

    def table(action, *more):
        status, _, errors = run(action, "--out", out, *more)
        assert status == 0, errors
        return records(out)

    def new(rows=None, *more):
        """It buys documents, and only scores with the target's labels, unless `more` differs."""
        file = save(rows or untranslated(small_rows()), tmp_path / "in.csv")
        return run("new", "--data", file, "--strategy", "design", "--table-labels", "score", *more)

    def add(batch, rows=None, *more):
        return run("add", hand_back(tmp_path / "back.csv", batch, rows or small_rows()), *more)

    def label(labels, *more):
        file = tmp_path / "labels.csv"
        file.write_bytes(table_bytes(file.name, ["id", "label"], labels.items()))
        return run("add", file, *more)

    def status():
        return json.loads(run("status", "--format", "json")[1])[0]

    batch = partial(table, "next", "--k")
    return SimpleNamespace(**{name: value for name, value in locals().items() if name != "command"})


@pytest.fixture
def write(tmp_path):
    def write(name, header, rows):
        (tmp_path / name).write_bytes(table_bytes(name, header, rows))
        return tmp_path / name

    return write


@pytest.fixture
def send(job, write):
    """Adds these records as a returned sheet."""

    def send(rows, *more, name="back.xlsx"):
        return job.run("add", write(name, list(rows[0]), map(dict.values, rows)), *more)

    return send
