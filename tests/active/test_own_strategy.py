"""A user's own strategy, through the library."""

import dataclasses
import threading
from functools import partial

import numpy as np
import pandas as pd
import pytest

import htla
from htla.active.strategies import STRATEGIES
from tests.support.samples import small_rows, stored_results

run = partial(htla.run, k=5, rounds=2, seeds=1, rank=20)


def frame(rows=None):
    return pd.DataFrame(rows or small_rows())


def longest(query):
    return sorted(query.candidates, key=lambda row: -len(query.texts[row]))[: query.k]


def drawn(query):
    return query.rng.choice(query.candidates, query.k, replace=False)


def queries(rows=None, **options):
    seen = []
    run(frame(rows), strategy=lambda query: seen.append(query) or longest(query), **options)
    return seen


def contents(query):
    names = {name for name in dir(query) if name[0] != "_"} - {"best"}
    return {name: getattr(query, name) for name in names} | {
        "features": query.features.toarray(),
        "ngrams": query.ngrams(query.vocabulary).toarray(),
        "rng": query.rng.random(),
        **{name: dict(getattr(query, name)) for name in ("translations", "glossary", "settings")},
    }


def buying_words(select, documents=True):
    select.buys_words, select.buys_documents = True, documents
    return select


def test_a_function_buys_what_it_chooses_and_fares_as_ours_do():
    def first(query):
        return query.candidates[: query.k]

    records = run(frame(), strategy=["random", first, longest]).set_index("strategy")
    pool = sorted((r for r in small_rows() if r.id[0] == "P"), key=lambda r: -len(r.source))
    lengths = {row.id: len(row.source) for row in pool}
    picks = records["picks"]["longest"].explode().tolist()
    assert [lengths[id_] for id_ in picks] == list(lengths.values())[:10]
    for field in ("picks", "accuracy", "objective"):
        assert records[field]["first"].tolist() == records[field]["random"].tolist()


def test_objects_and_their_names():
    class Called:
        def __call__(self, query):
            return longest(query)

    class Selecting:
        name = "<b>mine</b>"

        def select(self, query):
            return iter(longest(query)[:2])

    given = [Called(), Selecting(), partial(longest), lambda query: drawn(query)]
    records = run(frame(), strategy=given, rounds=1)
    assert records["strategy"].tolist() == ["Called", "<b>mine</b>", "longest", "lambda"]
    assert records["pairs"].tolist() == [5, 2, 5, 5]
    names = [trace.name for trace in htla.plot(records).data if trace.name]
    assert names == ["Called", "&lt;b&gt;mine&lt;/b&gt;", "longest", "lambda"]


def test_the_query_is_as_documented():
    before, after = queries(pay="word")
    sources = [row for row in small_rows() if row.source]
    assert before.texts == tuple(row.source for row in sources)
    assert (len(before.candidates), len(after.candidates), len(before.bought)) == (100, 95, 0)
    assert dict(after.translations) == {row: sources[row].target for row in longest(before)}
    assert after.bought.tolist() == sorted(after.translations)
    assert (len(before.target_latent), len(after.target_latent)) == (0, 62)
    assert after.prices.tolist() == [len(row.source.split()) for row in sources]
    assert len(after.latent) == after.features.shape[0] == len(sources)
    predicted = after.classes[after.scores.argmax(axis=1)]
    assert np.mean(predicted[:88] == after.labels[:88]) > 0.7
    assert before.rng.random() != after.rng.random()
    assert (after.words, after.settings["pay"]) == ((), "word")
    assert all(
        f"\n    {name} : " in htla.Query.__doc__ for name in contents(after).keys() - {"ngrams"}
    )


def test_scores_are_recorded_and_best_takes_the_highest():
    def scored(query):
        return query.best([len(query.texts[row]) for row in query.candidates])

    records = run(frame(), strategy=[longest, scored], rounds=1)
    lengths = {row.id: len(row.source) for row in small_rows()}
    assert records["picks"][0] == records["picks"][1]
    assert records["scores"].tolist() == [None, [lengths[id_] for id_ in records["picks"][0]]]
    with pytest.raises(htla.InputError, match="each of the 100 candidates"):
        run(frame(), strategy=lambda query: query.best(query.lengths))


@pytest.mark.parametrize("name", ["words", "mixed"])
def test_a_copy_of_ours_that_buys_words_fares_as_ours_does(name):
    copy = buying_words(lambda query: STRATEGIES[name].select(query), name == "mixed")
    records = run(frame(), strategy=[name, copy], term_price=10, k=10, lexicon="aligned").set_index(
        "strategy"
    )
    assert 0 < records["terms"].max() <= 20
    for field in ("picks", "scores", "accuracy", "cost", "lexicon"):
        assert records[field]["lambda"].tolist() == records[field][name].tolist()


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda q: ["zebra"], "'zebra', which is not on offer: choose among query.words"),
        (lambda q: q.vocabulary[:1] if q.glossary else q.words[:5], "is bought already"),
        (lambda q: [100], "row 100, which is not on offer"),
    ],
)
def test_a_wrong_word_is_named(answer, cause):
    with pytest.raises(htla.InputError, match=cause):
        run(frame(), strategy=buying_words(answer, documents=False), lexicon="aligned")


def test_nothing_hidden_changes_the_query():
    original = queries()
    bought = {[r for r in small_rows() if r.source][row].id for row in original[1].bought}
    hidden = [
        row._replace(label="other")
        if not row.source
        else row._replace(target=row.target and (row.target if row.id in bought else "Zebra"))
        for row in small_rows()
    ]
    for one, other in zip(original, queries(hidden), strict=True):
        np.testing.assert_equal(contents(one), contents(other))


def test_the_query_is_read_only():
    query = queries()[1]
    arrays = [getattr(query, name) for name in contents(query)]
    arrays = [value for value in arrays if isinstance(value, np.ndarray)]
    for array in (*arrays, query.features.data):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    for array in arrays:
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True
    for name in ("k", "scores"):
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(query, name, 1)
    for mapping in (query.translations, query.glossary, query.settings):
        with pytest.raises(TypeError):
            mapping[0] = ""
    assert (query.features[query.candidates] @ query.features.T).max() == pytest.approx(1)
    assert query.features.max() <= 1


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda q: [q.candidates[0]] * 2, "more than once"),
        (lambda q: q.candidates, "100 rows, where from 1 to k = 5"),
        (lambda q: [], "0 rows"),
        (lambda q: [0], "row 0, which is not on offer"),
        (lambda q: [-1], "row -1, which is not on offer"),
        (lambda q: q.bought[:1] if len(q.bought) else longest(q), "is bought already"),
        (lambda q: None, "type NoneType"),
        (lambda q: q.candidates[0], "not a list of rows"),
        (lambda q: q.candidates[:4].reshape(2, 2), "not a list of rows"),
        (lambda q: q.candidates[:2] / 1, "whole numbers"),
        (lambda q: ["P1"], "'P1', which is no row.*buys_words"),
        (lambda q: {q.candidates[0]: np.nan}, "nan, which is no finite number"),
        (lambda q: {q.candidates[0]: "high"}, "'high', which is no finite number"),
        (lambda q: q.candidates[:2] > 0, "whole numbers"),
    ],
)
def test_a_wrong_answer_names_the_strategy_and_the_fault(answer, cause):
    with pytest.raises(htla.InputError, match=f"^The strategy 'lambda' gave .*{cause}"):
        run(frame(), strategy=answer)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([longest, longest], "another strategy called 'longest'"),
        (type("design", (), {"select": longest})(), "another strategy called 'design'"),
        (dict, r"as dict\(\)"),
        ([3], "not 3"),
        (type("idle", (), {"select": longest, "buys_documents": False})(), "neither words nor"),
        ([], "Unknown strategy"),
    ],
)
def test_what_is_no_strategy_is_refused(given, cause):
    with pytest.raises(htla.InputError, match=cause):
        run(strategy=given)


def test_the_cache_never_answers_for_a_function(folders):
    order = [1]

    def changing(query):
        return query.candidates[:: order[0]][: query.k]

    before = run(frame(), strategy=["random", changing], cache=True)
    order[0] = -1
    after = run(frame(), strategy=["random", changing], cache=True)
    assert after["picks"][2:].tolist() == run(frame(), strategy=changing)["picks"].tolist()
    assert after["picks"][2] != before["picks"][2]
    assert len(stored_results()) == 2  # Random's rounds.


@pytest.mark.slow
def test_workers_give_the_same_records_and_the_same_errors():
    options = {"strategy": [drawn, lambda query: longest(query), "mixed"], "seeds": 2}
    here, there = (run(**options, jobs=jobs).drop(columns="seconds") for jobs in (1, 2))
    pd.testing.assert_frame_equal(here, there)
    with pytest.raises(htla.InputError, match="not on offer"):
        run(strategy=lambda query: [0], jobs=2)


def test_a_strategy_that_cannot_travel_says_so():
    with pytest.raises(htla.InputError, match="'lambda' cannot be sent to a worker"):
        run(strategy=partial(lambda query, lock: [], lock=threading.Lock()), jobs=2)


def test_the_estimator_takes_one_too():
    sources, targets = ([r for r in small_rows() if bool(r.source) == side] for side in (1, 0))
    model = htla.CrossLanguageClassifier(strategy=longest).fit(
        [row.source for row in sources],
        [row.label for row in sources],
        target=[row.target for row in targets],
    )
    expected = run(frame(), strategy=longest, rounds=1)["picks"][0]
    assert [sources[row].id for row in model.propose(5)] == expected

    model.set_params(strategy=buying_words(lambda query: [query.words[0], query.candidates[0]]))
    word, row = model.propose(2)
    assert model.receive({word: None}).propose(2).tolist() != [word, row]
    assert word in model.example(word).lower()
