"""What users stored opens whole. The fixtures stand for their files, and are never made again.

tests/projects/test_file.py has what each format adds, and the migrations.
"""

import shutil
from pathlib import Path

import pytest

import htla
from htla.datasets.classes import joined
from tests.support import translator
from tests.support.samples import FIXTURES

COUNTS = "pairs", "bought", "words", "terms", "outstanding", "skipped", "labels", "pool", "target"


@pytest.mark.parametrize(
    ("version", "counts", "additions"),
    [
        (1, [10, 9, 290, 0, 2, 1, 0, 14, 16], 2),
        (2, [7, 6, 200, 0, 5, 1, 0, 17, 16], 2),
        (3, [10, 9, 290, 0, 2, 1, 16, 14, 18], 4),
        (4, [15, 12, 293, 5, 2, 2, 16, 14, 18], 5),
        (5, [11, 9, 90, 7, 2, 2, 11, 16, 22], 9),
        (6, [6, 6, 215, 0, 0, 0, 8, 24, 20], 3),
        (7, [6, 4, 82, 2, 0, 0, 6, 6, 16], 4),
    ],
)
def test_a_project_opens_whole_and_reading_leaves_it_as_it_is(
    output, records, version, counts, additions
):
    fixture = FIXTURES / f"project-{version}.htla"
    path = Path(shutil.copy(fixture, "old.htla"))
    output("project export old.htla --out all.csv")
    exported = translator.unmarked(translator.records(Path("all.csv")))
    assert exported == translator.records(fixture.with_suffix(".csv"))

    (status,) = records("project status old.htla")
    assert [status[name] for name in COUNTS] == counts
    assert (status["strategy"], status["seed"], status["lam"]) == ("design", 7, 2)
    dated = [each["addition"] for each in records("project history old.htla") if each["time"]]
    assert dated == list(range(1, additions + 1))
    output("project set old.htla")

    rows = records("project predict old.htla")
    assert len(rows) == status["target"]
    rows = [row for row in rows if row["basis"] != "person"]
    texts = {row["id"]: row["target"] for row in exported}
    labels = htla.load_project(path).predict([texts[row["id"]] for row in rows])
    labels = [joined(each) if status["several_labels"] else each for each in labels.tolist()]
    assert labels == [row["label"] for row in rows]
    assert path.read_bytes() == fixture.read_bytes()
    assert len(records("project next old.htla --k 8")) == min(8, status["pool"])


@pytest.mark.parametrize(
    ("form", "scores"), [("linear", [1.343339, -1.021949]), ("kernel", [1.461181, -1.094047])]
)
def test_a_saved_weighting_gives_the_scores_that_it_gave(form, scores):
    texts = ["red ripe apple", "a green apple", "red fast car", "an old car car"]
    model = htla.WeightingClassifier.load(FIXTURES / f"weighting-1-{form}.json")
    model.fit(texts, ["fruit", "fruit", "car", "car"])
    assert model.decision_function(["green apple", "old red car"]) == pytest.approx(scores)
