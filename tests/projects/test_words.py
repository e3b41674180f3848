"""A project that buys single words, by spreadsheet and in the estimator."""

import shutil

import pandas as pd
import pytest

import htla
from htla.features.text import word_counts
from htla.projects.file import ProjectFile
from htla.tables.writing import table_bytes
from tests.support.samples import FIXTURES, german_words, small_rows
from tests.support.translator import untranslated

TEXTS = {row.id: row.target for row in small_rows()}


def filled(batch):
    return [
        row | {"target": TEXTS.get(row["id"]) or german_words().get(row["source"], "-")}
        for row in batch
    ]


@pytest.fixture
def glossary(tmp_path):
    path = tmp_path / "glossary.tsv"
    path.write_text("".join(f"{w}\t{cell}\n" for w, cell in german_words().items()), "utf-8")
    return path


def estimator(**options):
    sources = [row for row in small_rows() if row.source]
    targets = [row.target for row in small_rows() if not row.source]
    texts, labels = [row.source for row in sources], [row.label for row in sources]
    glossary = options.pop("glossary", None)
    model = htla.CrossLanguageClassifier(**options)
    return model.fit(texts, labels, target=targets, glossary=glossary), sources, targets


def test_a_batch_of_words_is_a_glossary_whose_examples_are_not_billed(job, send):
    job.new(None, "--strategy", "words", "--term-price", "3")
    digest, batch = job.status()["digest"], job.batch(30)
    assert list(batch[0]) == ["id", "source", "target", "words", "example", "project"]
    for row in batch:
        assert (row["words"], row["source"] in word_counts(row["example"])) == ("1", True)
        assert any(row["example"] in each.source for each in small_rows())
    assert job.batch(30) == batch
    assert "To translate: 30 single words." in job.run("next")[2]
    status, _, message = send(filled(batch))
    assert (status, message.startswith("htla: Translations: 30 added.")) == (0, True)
    status = job.status()
    counts = {name: status[name] for name in ("pairs", "terms", "words", "cost", "pool")}
    assert counts == {"pairs": 30, "terms": 30, "words": 30, "cost": 90, "pool": 100}
    assert (status["digest"], status["accuracy"] > 0.45) == (digest, True)
    assert not {row["id"] for row in job.batch(30)} & {row["id"] for row in batch}


def test_a_project_and_the_estimator_buy_and_label_alike(job, send):
    job.new(None, "--strategy", "mixed", "--term-price", "4")
    model, sources, targets = estimator(strategy="mixed", term_price=4)
    for _ in range(3):
        batch, items = filled(job.batch(15)), model.propose(15)
        expected = [item if isinstance(item, str) else sources[item].source for item in items]
        assert [row["source"] for row in batch] == expected
        assert send(batch)[0] == 0
        model.receive(pd.Series([row["target"] for row in batch], items))
    assert 0 < job.status()["terms"] < job.status()["pairs"]
    labels = [row["label"] for row in job.table("predict")]
    loaded = htla.load_project(job.path)
    assert model.predict(targets).tolist() == loaded.predict(targets).tolist() == labels
    assert loaded.propose(15).tolist() == model.propose(15).tolist()


def test_a_word_may_have_several_translations_or_none(job, send):
    job.new(None, "--strategy", "words")
    batch = filled(job.batch(10))
    rows = [row | {"target": ""} if n in (1, 9) else row for n, row in enumerate(batch)]
    rows[2:3] = [batch[2], batch[2] | {"target": "noch eins, zwei"}]
    rows[0] |= {"target": "–"}
    assert "no translation, which are skipped: lines 2, 3, 12" in send(rows)[2]
    assert "7 already there" in send(rows)[2]
    status, export = job.status(), {row["id"]: row for row in job.table("export")}
    assert (status["terms"], status["skipped"], status["outstanding"]) == (7, 3, 0)
    assert export[batch[2]["id"]]["target"] == f"{batch[2]['target']}; noch eins, zwei"
    assert not {row["id"] for row in job.batch(10)} & {row["id"] for row in batch}
    assert "1 added" in send([batch[9]])[2]  # It may still come later.
    assert job.status()["skipped"] == 2


@pytest.mark.parametrize("done", [0, 4])
def test_the_rest_of_a_sheet_that_is_half_done_stays_open(job, send, done):
    job.new(None, "--strategy", "words")
    batch = job.batch(10)
    assert "Still untranslated" in send(filled(batch[:done]) + batch[done:])[2]
    assert (job.status()["skipped"], job.batch(10)[: 10 - done]) == (0, batch[done:])


def test_words_can_be_withdrawn_and_are_then_offered_again(job, send):
    job.new(None, "--strategy", "words")
    batch = job.batch(10)
    job.run("withdraw", "--batch")
    assert len(job.table("export")) == len(small_rows())
    assert job.batch(10) == batch
    send(filled(batch))
    job.run("withdraw")
    assert (job.status()["terms"], job.batch(10)) == (0, batch)


def test_an_owned_glossary_teaches_costs_nothing_and_is_never_bought(job, glossary):
    assert "Owned: 2" in job.new(None, "--glossary", glossary, "--strategy", "words")[2]
    status, (model, _, targets) = job.status(), estimator(glossary=german_words())
    assert (status["terms"], status["bought"], status["cost"]) == (len(german_words()), 0, 0)
    assert status["accuracy"] > 0.55
    assert [row["label"] for row in job.table("predict")] == model.predict(targets).tolist()
    assert {row["source"] for row in job.batch(50)} == {"the", "is", "in"}


def test_a_glossary_the_wrong_way_round_is_refused(job, tmp_path):
    (path := tmp_path / "g.csv").write_text("Brot,bread\nArzt,doctor\nBall,ball\n")
    assert "Swap its columns" in job.new(None, "--glossary", path)[2]
    job.new()
    before = job.path.read_bytes()
    assert (job.run("extend", "--glossary", path)[0], job.path.read_bytes()) == (2, before)


def test_a_glossary_and_documents_can_come_later(job, send, glossary, tmp_path):
    job.new(None, "--strategy", "words")
    batch = job.batch(10)
    send([batch[0] | {"target": "Meins"}])
    assert "the other 1, and keeps it" in job.run("extend", "--glossary", glossary)[2]
    assert (job.status()["bought"], job.status()["outstanding"]) == (1, 0)
    (tmp_path / "more.csv").write_text(f"id,text\n{batch[0]['id']},Der Koch kocht das Brot.\n")
    assert job.run("extend", "--target", tmp_path / "more.csv")[0] == 0
    export = {row["id"]: row for row in job.table("export")}
    assert export[batch[0]["id"]]["target"] == "Meins"
    assert len(export) == len(small_rows()) + len(german_words()) + 1
    assert len(job.table("predict")) == 63


def test_a_filled_glossary_is_not_written_over(job, tmp_path):
    job.new(None, "--strategy", "words")
    rows = filled(job.batch(5))
    job.out.write_bytes(content := table_bytes("x.csv", list(rows[0]), map(dict.values, rows)))
    assert job.run("next", "--out", job.out)[0] == 2
    assert job.out.read_bytes() == content


@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_earlier_project_turns_to_words_and_keeps_all_that_it_had(job, version):
    shutil.copy(FIXTURES / f"project-{version}.htla", job.path)
    before = ProjectFile(job.path).read()
    assert job.run("set", "--strategy", "words", "--term-price", "2")[0] == 0
    job.run("withdraw", "--batch")
    assert all(row["id"].startswith("word:") for row in job.batch(5))
    after = ProjectFile(job.path).read()
    assert (after.documents, after.settings.learner.term_price) == (list(before.rows), 2)
    for name in ("digest", "log", "additions", "skipped", "translations", "drawn", "arrivals"):
        assert getattr(after, name) == getattr(before, name)


def test_a_table_with_no_pool_can_still_buy_words(job, send):
    job.new([row for row in untranslated(small_rows()) if row.id[0] != "P"], "--strategy", "mixed")
    assert send(filled(job.batch(20)))[0] == 0
    assert job.status()["buy"] == "translations"


def test_the_estimator_forgets_a_word_with_no_translation_and_refuses_what_is_no_word():
    model, *_ = estimator(strategy="words")
    first, second, third = model.propose(3)
    model.receive({first: None, second: []})
    assert not {first, second} & set(model.propose(50))
    for wrong, cause in [({"P1": "x"}, "no row of X"), ({third: 3}, "must be a word, with text")]:
        with pytest.raises(htla.InputError, match=cause):
            model.receive(wrong)
    with pytest.raises(htla.InputError, match="Only texts have words"):
        htla.CrossLanguageClassifier(strategy="mixed").fit([[0], [1]], [0, 1], target=[[1]])
