"""Buying single words: the choice, what is learnt from them, and what stays hidden."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct
from sklearn.preprocessing import normalize

from htla.active.learner import ActiveLearner
from htla.active.strategies import words
from htla.datasets.corpus import Row
from htla.datasets.task import make_task
from htla.datasets.words import lexicons
from htla.features.speller import Speller
from htla.features.text import word_counts
from htla.features.words import example_sentence, split_translations
from htla.models.featurized import FeaturizedTask
from htla.settings import ExperimentConfig, LearnerConfig
from tests.support.samples import corpus_of, german_words, lexicon_of, run_rounds, small_rows


def run(strategy, rows=None, lexicon=None, k=10, rounds=3, **options):
    plan, config = ExperimentConfig(k, rounds, seeds=1), LearnerConfig(rank=20, **options)
    return run_rounds(corpus_of(rows or small_rows()), [strategy], plan, config, lexicon)


def start(rows=None, **options):
    task, oracle, scorer = make_task(rows or small_rows())
    return ActiveLearner(FeaturizedTask(task), LearnerConfig(**options), 0), oracle, scorer


def test_each_word_most_reduces_a_gaussian_processs_error():
    rng = np.random.default_rng(0)
    sample, known, offered = (
        normalize(rng.random((count, 30)) * (rng.random((count, 30)) < 0.3))
        for count in (40, 3, 12)
    )
    weights, bought = rng.normal(size=(30, 3)), list(known)

    def error(rows):
        process = GaussianProcessRegressor(DotProduct(0, "fixed"), alpha=words.NOISE_VARIANCE)
        predicted = process.fit(rows, rows @ weights).predict(sample)
        return (sample @ weights - predicted).var(axis=0).sum()

    vocabulary = [*map(str, range(12)), "known", "also known"]
    rows = dict(
        zip([*range(41), *vocabulary], [*sample, known[2], *offered, *known[:2]], strict=True)
    )
    query = SimpleNamespace(
        k=5, words=vocabulary[:12], glossary=vocabulary[12:], vocabulary=vocabulary,
        candidates=[], bought=[40], texts=sample, lengths=np.ones(40), settings={"term_price": 1},
        ngrams=lambda items: sparse.csr_array(np.reshape([rows[i] for i in items], (-1, 30))),
        ngram_weights=weights,
    )  # fmt: skip
    left, total = set(range(12)), (sample @ weights).var(axis=0).sum()
    picks = words.select(query)
    assert len(picks) == 5
    for pick, score in zip(map(int, picks), picks.values(), strict=True):
        gains = {i: error(bought) - error([*bought, offered[i]]) for i in left}
        assert pick == max(gains, key=gains.get)
        assert score == pytest.approx(100 * gains[pick] / total)
        bought.append(offered[pick])
        left.remove(pick)


@pytest.mark.parametrize("model", ["refined", "dmmc"])
def test_right_words_teach_either_model_and_wrong_ones_do_not(model):
    right = german_words()
    wrong = dict(
        zip(right, np.random.default_rng(0).permutation(list(right.values())), strict=True)
    )
    accuracies = [
        run("words", lexicon=lexicon_of(entries), k=60, rounds=1, model=model)["accuracy"][0]
        for entries in (right, wrong)
    ]
    assert accuracies[0] > 0.5 > accuracies[1] + 0.1


def test_records_count_a_word_as_one_and_at_its_price():
    records = run("mixed", term_price=4, k=15, rounds=4)
    lengths = {row.id: len(row.source.split()) for row in small_rows()}
    picks = records["picks"].explode().tolist()
    running = sum(lengths.get(id_, 0) for id_ in picks)
    terms = [id_ for id_ in picks if id_ not in lengths]
    last = records.iloc[-1]
    assert 0 < len(terms) < len(set(picks)) == 60
    assert {id_.removeprefix("word:") for id_ in terms} <= german_words().keys()
    assert (last["pairs"], last["terms"], last["lexicon"]) == (60, len(terms), "list")
    assert (last["words"], last["cost"]) == (running + len(terms), running + 4 * len(terms))


def test_mixed_starts_with_words_and_moves_on_sooner_when_they_cost_more():
    terms = [run("mixed", term_price=price, k=30)["terms"].tolist() for price in (1, 4, 1_000)]
    assert terms[0][0] == 30
    assert 90 > terms[0][-1] > terms[1][-1] > terms[2][-1] == 0
    by_design = run("design", pay="word", k=30)["picks"].tolist()
    assert run("mixed", term_price=1_000, k=30)["picks"].tolist() == by_design


@pytest.mark.parametrize("strategy", ["words", "mixed"])
def test_translations_change_nothing_before_they_are_bought(strategy):
    original = run(strategy, term_price=4, k=15)
    bought = set(original["picks"][:2].explode())
    entries = {w: cell if f"word:{w}" in bought else "Zebra" for w, cell in german_words().items()}
    rows = [
        row._replace(target="Zebra Wolke") if row.id[0] == "P" and row.id not in bought else row
        for row in small_rows()
    ]
    altered = run(strategy, rows, lexicon_of(entries), term_price=4, k=15)
    assert altered["picks"].tolist() == original["picks"].tolist()
    for field in ("accuracy", "objective"):
        assert altered[field][:2].tolist() == original[field][:2].tolist()
    assert altered["objective"][2] != original["objective"][2]


def test_alignment_reads_the_pools_translations_and_never_the_target_documents():
    aligned = lexicons.load(corpus_of(small_rows()), lexicons.ALIGNED)
    entries = aligned.entries(*make_task(small_rows())[:2], 0)
    others = [row if row.source else row._replace(target="Zebra Brot") for row in small_rows()]
    assert aligned.entries(*make_task(others)[:2], 0) == entries

    pairs = [(word_counts(r.source), word_counts(r.target)) for r in small_rows() if r.id[0] == "P"]

    def dice(word, other):
        both = sum(word in source and other in target for source, target in pairs)
        return both / sum((word in source) + (other in target) for source, target in pairs)

    for word in list(entries)[:20]:
        others = {other for source, target in pairs if word in source for other in target}
        assert dice(word, entries[word]) == max(dice(word, other) for other in others)


def test_buying_words_leaves_the_features_that_all_strategies_share_as_they_were():
    plan, config = ExperimentConfig(10, 3, seeds=1), LearnerConfig(rank=20, term_price=8)
    together = run_rounds(corpus_of(small_rows()), ["design", "mixed", "words"], plan, config)
    for strategy, records in together.groupby("strategy"):
        alone = run(strategy, term_price=8)
        for field in ("picks", "objective", "accuracy"):
            assert records[field].tolist() == alone[field].tolist()


def test_a_run_ends_when_nothing_is_left():
    entries = dict(list(german_words().items())[:7])
    assert run("words", lexicon=lexicon_of(entries), k=5)["terms"].tolist() == [5, 7]
    assert run("mixed", lexicon=lexicon_of(entries), k=60)["pairs"].tolist() == [60, 107]
    no_pool = [row for row in small_rows() if row.id[0] != "P"]
    assert run("mixed", no_pool)["terms"].tolist() == [10, 20, 30]


def test_a_words_row_is_the_mean_of_its_documents_and_leaves_the_mmd_alone():
    featurized = start()[0].featurized
    task, plain = featurized.task, featurized.matrix({})
    glossary = {"bread": "Brot; Kuchen", "key": "Quatsch"}  # The last is in no target document.
    matrix = featurized.matrix({}, words=featurized.word_pairs(glossary))
    (row,) = matrix.pairs
    in_source = ["bread" in word_counts(text) for text in task.sources]
    in_target = [bool({"brot", "kuchen"} & word_counts(text).keys()) for text in task.targets]
    support = min(sum(in_source) * len(in_target) / len(in_source), sum(in_target))
    documents = plain.values.toarray()[in_source + in_target].sum(axis=0, keepdims=True)
    halves = [normalize(half) for half in np.split(documents, [plain.source_columns], axis=1)]
    expected = 0.8 * support / (support + 2) * np.hstack(halves)
    np.testing.assert_allclose(matrix.values[[row]].toarray(), expected)
    np.testing.assert_allclose(matrix.contrast, np.insert(plain.contrast, row, 0))


@pytest.mark.parametrize("model", ["refined", "dmmc"])
def test_new_documents_score_as_the_target_ones(model):
    learner, oracle, _ = start(model=model)
    ((_, learner),) = learner.rounds("design", [5], oracle)
    learner = learner.receive(
        dict(list(german_words().items())[::4]) | {"bread crust": "Brotrinde"}
    )
    scores = learner.predictor().scores(learner.featurized.task.targets)
    np.testing.assert_allclose(scores, learner.classifier().target_scores, atol=0.02)


@pytest.mark.parametrize("numbered", [False, True])
def test_bags_of_words_work_too(numbered):
    numbers = {}

    def bag(text):
        counts = word_counts(text).items()
        named = ((numbers.setdefault(w, len(numbers)) if numbered else w, n) for w, n in counts)
        return " ".join(f"{term}:{count}" for term, count in named)

    rows = [row._replace(source=bag(row.source), target=bag(row.target)) for row in small_rows()]
    lexicon = lexicons.load(corpus_of(rows), lexicons.ALIGNED) if numbered else None
    assert run("words", rows, lexicon, k=60, rounds=1)["accuracy"][0] > 0.5


def test_only_whole_words_that_recur_are_on_offer():
    texts = ["It doesn't work, 100% broken", "Doesn't fit, 100 times broken", "works fine", "Fine!"]
    rows = [Row(str(n), text, "", "ab"[n > 1]) for n, text in enumerate(texts)]
    learner = start([*rows, Row("x", "", "gut so", ""), Row("y", "", "gut", "")])[0]
    assert sorted(learner.query("words", 1).words) == ["broken", "fine"]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Gut; fein,  prima / gut", ["gut", "fein", "prima"]),
        ("Bank (zum Sitzen, im Park)\nUfer [Fluss]", ["bank", "ufer"]),
        ("好，棒、不错", ["好", "棒", "不错"]),
        ("sehr gut", ["sehr gut"]),
        *((none, []) for none in ("", "-", "—", "?", "n/a")),
    ],
)
def test_a_cell_may_have_several_translations_or_none(cell, expected):
    assert split_translations(cell) == expected


def test_a_translation_is_respelled_as_the_corpus_has_it():
    speller = Speller(["anre", "saket", "tür", "tur", "हाथ", "大"])
    texts = ["anré", "sakeet that", "tur", "other", "हाथी", "大象"]
    assert speller.respell(texts) == [
        "anre",
        "saket that",
        "tur",
        "other",
        "हाथ",
        "大象",
    ]


def test_an_example_is_one_sentence_that_has_the_word():
    assert example_sentence("art", ["A start. Art is long. The end."]) == "Art is long."
    long = example_sentence("art", ["start " * 100 + "art" + " end" * 100])
    assert " art " in long
    assert (long[0], long[-1], len(long) < 210) == ("…", "…", True)
