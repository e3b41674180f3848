"""A project's prices and budget, its curve and its advice, and the free dictionary."""

import re

import numpy as np
import pytest

from htla import datasets
from htla.datasets.words import gatitos
from htla.projects import buying
from htla.projects.file import ProjectFile
from htla.projects.held_out import HeldOut
from htla.settings.prices import BUDGET
from tests.support.samples import german_words, small_rows
from tests.support.translator import as_a_user_has_them, records

ROWS = datasets.load("sim:en-de").content.split(0)[::2]
ANSWERS = {row.id: row.target if row.source else row.label for row in ROWS}
ANSWERS |= {f"word:{word}": cell for word, cell in german_words().items()}


@pytest.fixture
def start(job):
    def start(*flags, rows=ROWS):
        assert job.new(as_a_user_has_them(rows), "--table-labels", "learn", *flags)[0] == 0

    return start


@pytest.fixture
def buy(job, send):
    def buy(action, *flags, answers=ANSWERS):
        sheet, column = job.table(action, *flags), "label" if action == "label" else "target"
        filled = [row | {column: answers.get(row["id"], "nichts")} for row in sheet]
        assert send(filled, "--trust")[0] == 0
        return sheet

    return buy


@pytest.fixture
def dictionary(folders):
    """A stand-in for GATITOS: the simulator's words, with a wrong one, and two common ones."""
    words = {**german_words(), "the": "der", "and": "und", "bread": "Xylophon"}
    (folder := folders[0] / "gatitos").mkdir()
    lines = (f"{word}\t{cell}\n" for word, cell in words.items())
    (folder / "en_fr.tsv").write_text("".join(lines), encoding="utf-8")
    return words


@pytest.mark.parametrize(
    ("typed", "amount"),
    [("0,15", 0.15), ("0,150", 0.15), (",5", 0.5), ("$1,200.50", 1200.5), ("1.200,50 €", 1200.5),
     ("1,000", 1000), ("12,5", 12.5), ("1 000", 1000), ("1e3", 1000), ("none", None)],
)  # fmt: skip
def test_an_amount_is_read_as_people_write_it(typed, amount):
    assert BUDGET.read(typed) == amount


@pytest.mark.parametrize(
    "flags", ["--budget=-1", "--budget=nan", "--price=0", "--label-price=1,2,3"]
)
def test_a_wrong_amount_is_refused_and_changes_nothing(job, start, flags):
    assert job.new(None, flags)[0] == 2
    start()
    before = job.path.read_bytes()
    assert (job.run("set", flags)[0], job.path.read_bytes()) == (2, before)


def test_all_that_was_paid_for_is_spent_at_todays_prices(job, start, buy):
    start("--price", "0,2", "--label-price", 0.5, "--currency", "EUR", "--budget", 500)
    words = sum(int(row["words"]) for row in buy("next", "--k", 5))
    job.run("set", "--strategy", "words", "--word-price", 0.3)
    buy("next", "--k", 10)
    buy("label", "--k", 8)
    status = job.status()
    assert (status["spent"], status["budget"]) == (pytest.approx(0.2 * words + 3 + 4), 500)
    assert re.search(r"Spent: €[\d.]+ of a budget of €500\.", job.run("status")[1])
    job.run("set", "--per", "document", "--price", 5, "--budget", "none")
    assert (job.status()["spent"], job.status()["budget"]) == (25 + 3 + 4, None)
    job.run("set", "--per", "word", "--price", 1, "--term-price", 2)
    job.run("withdraw")
    assert job.status()["spent"] == words + 20


@pytest.mark.parametrize("strategy", ["mixed", "design"])
def test_a_batch_and_a_sample_say_their_cost_and_by_default_fit_the_budget(
    job, start, buy, strategy
):
    start("--strategy", strategy, "--price", 0.25, "--word-price", 0.6, "--budget", 11)
    _, _, said = job.run("next", "--out", job.out)
    batch = records(job.out)
    cost = sum(0.6 if row["id"].startswith("word:") else 0.25 * int(row["words"]) for row in batch)
    assert 0 < len(batch) < 20 and 5 < cost <= 11
    assert float(re.search(r"That will cost \$(\d+(\.\d+)?)", said)[1]) == pytest.approx(cost)
    buy("next")
    job.run("set", "--budget", round(cost + 0.26, 2))
    assert job.status()["advice"] == "stop"  # And not one label.
    job.run("set", "--budget", round(cost + 2.6, 2))
    assert len(buy("label")) == 10
    assert (job.table("next"), job.table("label")) == ([], [])
    assert "budget pays for none" in job.run("label")[2]
    assert (job.status()["advice"], job.status()["buy"]) == ("stop", None)
    assert "take you $0.90 over the budget" in job.run("label", "--k", 4)[2]


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ("--strategy mixed", "words"),
        ("--strategy mixed --label-price 0.01", "labels"),
        ("--strategy design", "labels"),
        ("--strategy design --label-price 5", "documents"),
        ("--strategy mixed --word-price 30 --label-price 5", "documents"),
        ("--strategy design --budget 7", "documents"),  # It would cover only 28 labels.
        ("--budget 0", "stop"),
    ],
)
def test_the_first_advice_follows_the_prices(job, start, flags, advice):
    start(*flags.split())
    assert job.status()["advice"] == advice


def test_the_curve_ends_on_the_score_and_its_earlier_points_are_earlier_models(job, start, buy):
    start("--strategy", "words")
    buy("next", "--k", 60)
    before = {row["id"]: row["label"] for row in job.table("predict")}
    sample = [row["id"] for row in buy("label", "--k", 60)]
    status = job.status()
    first, _, words_alone, _, last = status["curve"]
    assert (first["money"], words_alone["money"], last["money"]) == (0, 6, status["spent"])
    assert (last["score"], last["low"]) == pytest.approx(
        (status["accuracy"], status["accuracy_low"]), abs=1e-4
    )
    expected = np.mean([before[id_] == ANSWERS[id_] for id_ in sample])
    assert first["score"] < words_alone["score"] == pytest.approx(expected, abs=1e-4)
    assert [each["money"] for each in status["gains"].values()] == [3, 7.5]
    assert "benchmark" not in status["reading"]
    assert re.search(r"\$21 +60 +60 +\d+% \(\d+% to \d+%\)", job.run("status")[1])


def test_no_point_of_the_curve_is_scored_on_a_label_that_it_learnt_from(job, start, buy):
    start()
    rng, classes = np.random.default_rng(0), sorted({row.label for row in ROWS} - {""})
    buy("label", "--k", 120, answers={id_: rng.choice(classes) for id_ in ANSWERS})
    assert max(point["score"] for point in job.status()["curve"]) < 0.35


def test_a_gains_interval_is_that_of_a_paired_difference():
    rng = np.random.default_rng(0)
    truth, (new, old) = np.full(400, "a"), np.where(rng.random((2, 400)) < [[0.7], [0.6]], "a", "b")
    changes = (new == truth).astype(float) - (old == truth)
    margin = 1.96 * changes.std() / 20
    expected = changes.mean(), changes.mean() - margin, changes.mean() + margin
    gain = HeldOut(truth, new, np.zeros(400), 0).gain_over(old, "accuracy")
    assert gain == pytest.approx(expected, abs=0.012)


FLAT, UNSURE, RISING = (0.002, -0.02, 0.03), (0.0, -0.08, 0.08), (0.06, 0.02, 0.1)


@pytest.mark.parametrize(
    ("translations", "labels", "action", "words"),
    [
        (FLAT, FLAT, "stop", "Your last 50 labels cost $74, and changed the accuracy by +0.2"),
        (FLAT, UNSURE, "labels", "unsure"),
        (RISING, FLAT, "documents", "they still pay"),
        (RISING, RISING, "documents", "95% interval +2.0 to +10.0"),  # They cost less here.
        (None, FLAT, "documents", "nothing shows yet"),
    ],
)
def test_the_advice_comes_from_the_gains_and_can_be_to_stop(
    job, start, buy, translations, labels, action, words
):
    start()
    buy("next", "--k", 20)
    buy("label", "--k", 30)
    gains = {
        kind: {"count": 50, "money": money, **dict(zip(("gain", "low", "high"), gain, strict=True))}
        for kind, money, gain in (("translations", 20, translations), ("labels", 74, labels))
        if gain
    }
    advice = buying.next_purchase(ProjectFile(job.path).read(), job.status() | {"gains": gains})
    assert (advice.action, words in advice.reason) == (action, True)


def test_with_a_large_sample_no_gain_is_reason_enough_to_stop(job, start, buy):
    start()
    buy("next", "--k", 20)
    buy("label", "--k", 30)
    gain = {"count": 200, "money": 74, "gain": 0.0, "low": -0.06, "high": 0.06}
    status = job.status() | {"gains": {"translations": gain, "labels": gain}}
    state = ProjectFile(job.path).read()
    actions = [buying.next_purchase(state, status | {"scored": n}).action for n in (100, 400)]
    assert actions == ["documents", "stop"]


def test_labels_that_gain_nothing_end_in_stop(job, start, buy):
    rows = datasets.load("sim:en-de").content.split(0)
    # Each target text names its class, so the first labels leave nothing to gain.
    rows = [row if row.source else row._replace(target=f"{row.label} {row.label}s") for row in rows]
    answers = {row.id: row.target if row.source else row.label for row in rows}
    start(rows=rows)
    buy("next", "--k", 20, answers=answers)
    buy("label", "--k", 240, answers=answers)
    status = job.status()
    assert (status["advice"], "Your last 120 labels cost $30" in status["reading"]) == (
        "stop",
        True,
    )


def test_the_free_dictionary_costs_nothing_and_comes_with_its_credit(job, start, dictionary):
    start("--strategy", "mixed")
    assert "--glossary gatitos:CODE" in job.run("status")[1]
    assert gatitos.ATTRIBUTION in job.run("extend", "--glossary", "gatitos:fr")[2]
    status, said = job.status(), job.run("status")[1]
    assert (status["terms"], status["spent"]) == (len(dictionary), 0)
    assert (gatitos.ATTRIBUTION in said, "gatitos:CODE" in said) == (True, False)
    assert np.mean([row["label"] == ANSWERS[row["id"]] for row in job.table("predict")]) > 0.6
    job.run("withdraw")
    assert job.status()["terms"] == 0


def test_a_word_that_the_dictionary_gets_wrong_is_bought_and_then_counts(
    job, start, buy, dictionary
):
    def bread():
        state = ProjectFile(job.path).read()
        return state.current(state.index["word:bread"]), state.spent

    start("--strategy", "words", "--glossary", "gatitos:fr")
    offered = {row["source"] for row in job.table("next", "--k", 200)} & dictionary.keys()
    assert "bread" in offered and len(offered) < 0.15 * len(dictionary)
    job.run("withdraw", "--batch")
    assert bread() == ("Xylophon", 0)
    count = len(buy("next", "--k", 200))
    job.run("withdraw", "--batch")
    assert bread() == ("Brot", pytest.approx(0.1 * count))


def test_a_persons_own_glossary_outranks_the_dictionary(job, start, dictionary, write):
    start("--glossary", "gatitos:fr")
    job.run("extend", "--glossary", write("own.csv", ["source", "target"], [("bread", "Laib")]))
    job.run("extend", "--glossary", "gatitos:fr")
    state = ProjectFile(job.path).read()
    assert state.current(state.index["word:bread"]) == "Laib"


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gatitos:Balinese", "ban (Balinese)"), ("gatitos", "no language"), ("gatitos:fr", "English")],
)
def test_a_dictionary_that_does_not_suit_is_refused(job, dictionary, name, cause):
    rows = [row._replace(source=row.source[::-1]) for row in as_a_user_has_them(small_rows())]
    status, _, errors = job.new(rows, "--glossary", name)
    assert (status, cause in errors, job.path.exists()) == (2, True, False)
