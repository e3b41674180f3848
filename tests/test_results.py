"""DataFrames in, and summaries and figures out."""

import html
import json
import re
import shlex
from functools import cache

import numpy as np
import pandas as pd
import pytest

import htla
from htla.tables.records import plain_records
from tests.support.samples import save, small_rows

CALLS = {
    "run": {"strategy": "random", "rounds": 1, "seeds": 2},
    "compare": {"method": "kcca,lsi", "pairs": "20,40", "seeds": 2, "cache": False},
    "sweep": {"param": "lam", "values": [0, 1], "pairs": 20, "seeds": 2, "cache": False},
}
WORDS = "run --strategy random,design,mixed --k 10 --rounds 2 --seeds 3 --rank 20 --term-price 2"


@cache
def words_run():
    return htla.run(strategy="random,design,mixed", k=10, rounds=2, seeds=3, rank=20, term_price=2)


@pytest.mark.parametrize("name", CALLS)
def test_a_frame_gives_the_records_of_its_file_and_they_can_be_drawn(name, tmp_path):
    frame, call = pd.DataFrame(small_rows()).replace("", None), getattr(htla, name)
    untouched = frame.copy()
    records, expected = (
        call(data, **CALLS[name]).drop(columns=["data", "seconds"])
        for data in (frame, save(small_rows(), tmp_path / "t.csv"))
    )
    pd.testing.assert_frame_equal(records, expected)
    pd.testing.assert_frame_equal(frame, untouched)
    summary = htla.summarize(records)
    assert summary["accuracy"].mean() == pytest.approx(records["accuracy"].mean())
    drawn = [y for trace in htla.plot(records).data if trace.name for y in trace.y]
    assert drawn == pytest.approx(summary["accuracy"].tolist())


def test_a_frame_as_pandas_really_holds_it():
    clean = pd.DataFrame(small_rows())
    codes = {label: str(code) for code, label in enumerate(sorted(set(clean["label"]) - {""}))}
    clean["label"] = clean["label"].replace(codes)
    own = clean.replace("", np.nan).astype({"label": float, "target": "string"})
    own = own.set_index("id").rename(columns={"source": "English"})
    one, other = (
        htla.run(frame, **CALLS["run"], **more)["digest"][0]
        for frame, more in ((clean, {}), (own, {"columns": "source=English"}))
    )
    assert one == other


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pd.DataFrame(), "is empty"),
        (pd.DataFrame({"text": ["a"], "label": ["b"]}), "DataFrame has no 'source' column"),
        (pd.DataFrame(columns=["source", "target", "label"]), "no documents"),
        ([1], "not a list"),
    ],
)
def test_a_frame_that_is_no_table_names_the_cause(data, cause):
    with pytest.raises(htla.InputError, match=cause):
        htla.run(data)


def test_the_summary_is_the_commands_as_far_as_the_records_go(command):
    line = "run --strategy random,design --model dmmc --k 5 --rounds 2 --seeds 3 --rank 20"
    printed = json.loads(command(*line.split(), "--summary", "--format", "json")[1])
    records = pd.DataFrame(json.loads(command(*line.split(), "--format", "json")[1]))
    summary = plain_records(htla.summarize(records))
    assert list(summary[-1]) == list(printed[-1])
    for ours, theirs in zip(summary, printed, strict=True):
        assert all(ours[name] == theirs[name] for name in ours if not name.startswith("saved"))
    assert (summary[-1]["saved_bound"], summary[-1]["saved"]) == ("at least", 1)
    assert printed[-1]["saved"] > 1


def test_with_words_the_saving_and_the_gain_are_by_cost():
    table = pd.DataFrame(
        {"strategy": name, "seed": seed, "round": n, "pairs": 10 * n, "words": cost, "accuracy": y}
        for seed in range(2)
        for name, curve in {
            "random": [(100, 0.5), (300, 0.7)],
            "mixed": [(10, 0.4), (20, 0.6), (200, 0.65)],
        }.items()
        for n, (cost, y) in enumerate(curve, start=1)
    )
    mixed = htla.summarize(table.assign(cost=table["words"], terms=0)).query("strategy == 'mixed'")
    assert mixed["saved"].tolist() == pytest.approx([10, 10, 1.25])
    assert mixed["saved_bound"].fillna("").tolist() == ["at most", "", ""]
    np.testing.assert_allclose(mixed["gain"], [np.nan, np.nan, 0.05])
    assert set(mixed["saved_in"]) == {"words"}


def test_a_users_strategy_that_buys_words_is_compared_by_cost():
    def first_words(query):
        return query.words[: query.k]

    first_words.buys_words = True
    records = htla.run(strategy=["random", first_words], k=10, rounds=1, seeds=2, rank=20)
    assert set(htla.summarize(records)["saved_in"]) == {"words"}


def test_the_command_runs_random_from_no_document_on_to_settle_a_saving_in_words(command):
    summary = pd.DataFrame(json.loads(command(*WORDS.split(), "--summary", "--format", "json")[1]))
    assert summary["round"].tolist() == [1, 2] * 3
    assert summary["gain"][2:].notna().all()
    few = [htla.run(strategy="random", k=k, rounds=1, seeds=3, rank=20) for k in (1, 2, 3, 5)]
    mixed = words_run().query("strategy == 'mixed' and round == 2").set_index("seed")
    gains = [
        mixed["accuracy"][seed] - np.interp(40, curve["cost"], curve["accuracy"], np.nan, np.nan)
        for seed, curve in pd.concat(few).groupby("seed")
    ]
    assert summary["gain"].iloc[-1] == pytest.approx(np.mean(gains))


def test_words_are_drawn_by_their_cost_and_documents_on_request():
    figure = htla.plot(words_run())
    lines = {trace.name: trace for trace in figure.data}
    assert lines["Words first"].x == (20, 40)
    assert figure.layout.xaxis.title.text.startswith("Cost in words")
    documents = words_run().query("strategy == 'random'")
    by_pairs, by_cost = (htla.plot(documents, x=x).data[-1].x for x in ("pairs", "cost"))
    assert (by_pairs, by_cost) == ((10, 20), lines["Random"].x)


def test_aligned_words_are_marked_wherever_they_show(command, tmp_path):
    table, report = save(small_rows(), tmp_path / "t.csv"), tmp_path / "r.html"
    line = f"{WORDS} --lexicon aligned"
    _, out, errors = command(*line.split(), "--data", table, "--summary", "--report", report)
    page = html.unescape(report.read_text(encoding="utf-8"))
    assert "aligned" in out
    assert "flatters buying words" in errors
    assert "flatters buying words" in page
    assert page.count("Aligned words, which flatter") == 2  # In both charts.
    assert re.search(r"Random needs [\w ,]+ words to match", page)
    assert "--lexicon=aligned" in shlex.split(re.search("<pre>(.*)</pre>", page)[1])
    figure = htla.plot(htla.run(table, strategy="words", lexicon="aligned", rounds=1, seeds=1))
    assert "Aligned words" in figure.layout.annotations[-1].text


def test_a_heat_map_for_two_parameters():
    records = htla.sweep(**CALLS["sweep"], versus="rank", versus_values=[5, 10])
    assert np.shape(htla.plot(records).data[0].z) == (2, 2)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda records: records.to_dict(), "Give the DataFrame"),
        (lambda records: records.drop(columns="seed"), "lack the field 'seed'"),
        (lambda records: records[:0], "no records"),
        (lambda records: pd.concat([records, records]), "same strategy, seed, round"),
    ],
)
def test_records_that_cannot_be_averaged_name_the_cause(change, cause):
    for function in (htla.summarize, htla.plot):
        with pytest.raises(htla.InputError, match=cause):
            function(change(words_run()))
