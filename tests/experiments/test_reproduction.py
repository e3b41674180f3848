import io
import json
from collections import Counter

import pandas as pd
import pytest

import htla
from tests.support.samples import small_rows
from tests.support.upstream import lay_out


@pytest.fixture
def reviews(folders):
    """The sample's documents, laid out as the German book reviews are."""

    def lines(role, side):
        rows = [row for row in small_rows() if row.id[0] == role]
        bags = (Counter(getattr(row, side).split()).items() for row in rows)
        return "".join(
            f"{' '.join(f'{word}:{count}' for word, count in bag)} #label#:{row.label or 'x'}\n"
            for row, bag in zip(rows, bags, strict=True)
        ).encode()

    files = {
        "en/books/train.processed": lines("L", "source"),
        "de/books/trans/en/books/test.processed": lines("P", "source"),
        "de/books/test.processed": lines("P", "target"),
        "de/books/train.processed": lines("T", "target"),
    }
    lay_out(files, folders[0] / "cls-acl10-processed")


@pytest.mark.slow
def test_it_writes_every_table_and_figure_for_what_is_on_disk(command, reviews, tmp_path):
    status, out, err = command("reproduce", "--seeds", 2, "--out", tmp_path, "--format", "csv")
    assert status == 0
    assert "Running cls:books-de: 1 of the paper's 13" in err
    assert out == (tmp_path / "tables.csv").read_text()
    tables = pd.read_csv(io.StringIO(out)).set_index("method")
    expected = htla.compare("cls:books-de", pairs="all", seeds=1, cache=False).set_index("method")
    assert tables["accuracy"].tolist() == pytest.approx(expected["accuracy"].tolist())
    assert tables["published"]["dmmc"] == 0.7747

    assert set(pd.read_csv(tmp_path / "few-pairs.csv")["pairs"]) == {50, 100}
    assert set(pd.read_csv(tmp_path / "active-rbf.csv")["kernel"]) == {"rbf"}
    assert set(pd.read_csv(tmp_path / "active.csv")["k"]) == {100}
    assert {0.01, 0.1, 1, 10, 100} < set(pd.read_csv(tmp_path / "gamma.csv")["value"])
    report = (tmp_path / "report.html").read_text().partition("<h1>")[2]
    assert report.count("Plotly.newPlot") == 6
    assert "Published, all pairs" in report
    assert "This copy has 88 labelled documents, 100 pairs and 62 target documents" in report


def test_one_experiment_alone(command, reviews, tmp_path):
    flags = "--experiment", "active", "--seeds", 1, "--format", "json"
    status, out, _ = command("reproduce", "--out", tmp_path / "out", *flags)
    assert (status, json.loads(out)) == (0, [])
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert written == {"active.csv", "active-rbf.csv", "report.html"}


def test_with_no_corpus_it_says_how_to_get_one(command, folders, tmp_path):
    status, _, err = command("reproduce", "--out", tmp_path / "out")
    assert (status, "--data cls:books-de" in err) == (2, True)
    assert not (tmp_path / "out").exists()
    assert "Unknown task 'sim:en-de'" in command("reproduce", "--data", "sim:en-de")[2]


def test_a_folder_that_cannot_be_written_is_refused_first(command, reviews, tmp_path):
    (tmp_path / "file").touch()
    status, _, err = command("reproduce", "--out", tmp_path / "file")
    assert (status, err.count("\n"), "Could not write" in err) == (2, 1, True)
