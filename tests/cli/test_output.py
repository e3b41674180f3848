"""No command destroys a person's file, or cuts its own output short in silence."""

import os
import resource
import subprocess
from pathlib import Path

import openpyxl
import pytest
from openpyxl.comments import Comment

from tests.support.driver import HTLA
from tests.support.samples import save, small_rows
from tests.support.translator import untranslated

POOL = [row for row in small_rows() if row.source and row.target]
WRITERS = {
    "project next p.htla --out": "out.csv",
    "project predict p.htla --out": "out.csv",
    "project export p.htla --out": "out.xlsx",
    "export --out": "out.csv",
    "run --data pairs.csv --k 30 --rounds 1 --seeds 1 --strategy random --report": "out.html",
    "meta --method linear --tasks 2 --learning-tasks 5 --seeds 1 --save": "out.json",
}


@pytest.fixture(autouse=True)
def project(tmp_path, command, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(small_rows(), Path("pairs.csv"))
    table = save(
        [*untranslated(small_rows()), *(r._replace(id=f"x{r.id}") for r in POOL[:20])],
        Path("in.csv"),
    )
    assert command("project", "new", "p.htla", "--data", table)[0] == 0


def kept():
    return [path.read_bytes() for path in sorted(Path().glob("*.kept-*"))]


@pytest.mark.parametrize("line", WRITERS)
def test_a_persons_file_is_kept_and_our_own_is_replaced(command, caplog, line):
    out = Path(WRITERS[line])
    out.write_bytes(b"My notes")
    assert command(*line.split(), out)[0] == 0
    assert kept() == [b"My notes"]
    assert f"kept as out.kept-1{out.suffix}" in caplog.text

    command("project", "add", "p.htla", save(POOL[20:40], Path("more.csv")))
    assert command(*line.split(), out)[0] == 0
    assert kept() == [b"My notes"]


def test_corrected_predictions_are_kept_and_a_lost_cache_stops_no_script(command, monkeypatch):
    line = "project", "predict", "p.htla", "--out", (out := Path("labels.csv"))
    command(*line)
    written = out.read_bytes()
    out.write_bytes(corrected := written.replace(b"food", b"sport", 1))
    assert command(*line)[0] == 0
    monkeypatch.setenv("HTLA_CACHE", "another")
    assert command(*line)[0] == 0
    assert (kept(), out.read_bytes()) == ([corrected], written)


@pytest.mark.parametrize("extra", ["nothing", "note", "comment", "hidden sheet"])
def test_an_added_batch_is_replaced_only_if_all_of_it_was_taken_in(command, extra):
    line = "project", "next", "p.htla", "--k", 2, "--out", (out := Path("batch.xlsx"))
    command(*line)
    book = openpyxl.load_workbook(out)
    book.active["C2"] = book.active["C3"] = "Gut"
    if extra == "note":
        book.active["D2"] = "Ask the client"
    elif extra == "comment":
        book.active["C2"].comment = Comment("Unsure", "")
    elif extra == "hidden sheet":
        book.create_sheet("Terms").append(["good", "gut"])
        book["Terms"].sheet_state = "hidden"
    book.save(out)
    returned = out.read_bytes()
    assert ("not used" in command("project", "add", "p.htla", out)[2]) == (extra != "nothing")
    assert command(*line)[0] == 0
    assert kept() == [returned] * (extra != "nothing")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("out", "unbuffered"), [("out.csv", "1"), ("out.csv", ""), ("/dev/full", "")]
)
def test_a_short_write_to_standard_output_fails_with_one_line(out, unbuffered):
    with Path(out).open("wb") as file:
        done = subprocess.run(
            [*HTLA, "project", "export", "p.htla"],
            stdout=file,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "Could not write all of the output" in done.stderr
