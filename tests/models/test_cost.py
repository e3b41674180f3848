"""A fit's work follows what the documents use, and its shortcuts give the plain results."""

import string

import numpy as np
import pytest
from rapidfuzz import fuzz, process
from scipy import sparse

import htla
from htla.active.learner import ActiveLearner
from htla.datasets.corpus import Row
from htla.datasets.task import make_task
from htla.features import languages
from htla.features.ngrams import CHUNK_COLUMNS, NgramMatrix
from htla.features.speller import Speller
from htla.models import svm, word_pairs
from htla.models.featurized import FeaturizedTask
from htla.models.limits import MAX_CLASSES, check_class_count
from htla.models.linear import NO_LABELS
from htla.models.refined import Refiner
from htla.settings import LearnerConfig
from tests.support.samples import german_words, save, small_rows


def start(rows=None):
    task, oracle, _ = make_task(rows or small_rows())
    learner = ActiveLearner(FeaturizedTask(task), LearnerConfig(), 0)
    return learner.buy(learner.propose("random", 12).ids, oracle)


def made_up(count, letters, seed=0):
    rng = np.random.default_rng(seed)
    return ["".join(rng.choice(list(letters), size)) for size in rng.integers(4, 10, count)]


def used(*entries):
    texts = ["She walked to the bakery", "The studies were boring", "Dia menuliskan 東京の本"]
    rows = [Row(str(n), text, "", "ab"[n % 2]) for n, text in enumerate(texts * 2)]
    featurized = FeaturizedTask(make_task([*rows, Row("x", "", "gut", "")])[0])
    return set(featurized.word_pairs(dict.fromkeys(entries, "gut")).words)


def test_unused_entries_reach_no_regression_and_change_no_score():
    known = dict(list(german_words().items())[::4])
    unused = dict(
        zip(made_up(3_000, "qxzjvk"), made_up(3_000, string.ascii_lowercase), strict=True)
    )
    plain, large = start().receive(known), start().receive(known | unused)
    assert large.trainer().words.translations == plain.trainer().words.translations
    for one, other in zip(plain.classifier(), large.classifier(), strict=True):
        np.testing.assert_array_equal(one, other)


def test_base_forms_and_phrases_count_as_used():
    entries = {"the", "walk", "study", "bake", "tulis", "the bakery", "東京"}
    assert used(*entries, "zebra", "ox", "the refrigerator", "大阪") == entries


def test_only_entries_that_no_document_has_are_capped_the_least_familiar_first(monkeypatch):
    monkeypatch.setattr(word_pairs, "MAX_RELATED", 2)
    monkeypatch.setattr(languages, "CHUNK_ROWS", 2)
    in_a_document, related = {"she", "to", "boring", "the bakery"}, {"walk", "boring bakery"}
    assert used(*in_a_document, *related, "study", "bakes") == in_a_document | related


def test_a_base_form_teaches_the_inflected_one():
    texts = {"walked far": "spazierten weit", "cooked well": "kochten lecker"}
    rows = [Row(f"{text}{n}", text, "", text) for text in texts for n in range(3)]
    rows += [Row(f"{text}{n}", "", text, "") for text in texts.values() for n in range(3)]
    learner = ActiveLearner(FeaturizedTask(make_task(rows)[0]), LearnerConfig(gamma=0.1), 0)
    for glossary, step in (("spazieren", "kochen"), 1), (("kochen", "spazieren"), -1):
        taught = learner.receive(dict(zip(["walk", "cook"], glossary, strict=True)))
        assert taught.predictions()[::3].tolist() == list(texts)[::step]


def test_folds_share_all_that_precedes_the_labels_and_solve_no_svm(monkeypatch):
    calls, fit = [], Refiner._fit_initial
    monkeypatch.setattr(Refiner, "_fit_initial", lambda *given: calls.append(1) or fit(*given))
    monkeypatch.delattr(svm, "_one_against_rest")
    truth = [row.label for row in small_rows() if not row.source]
    labels = NO_LABELS.added(dict(enumerate(truth[:20])))
    learner = start().receive({"bread": "Brot"}).with_labels(labels)
    held_out = learner.calibration().held_out
    assert len(calls) == 1
    assert learner.without([0]).trainer().words is learner.trainer().words
    afresh = start().receive({"bread": "Brot"}).with_labels(labels.without(np.array([9, 19])))
    np.testing.assert_array_equal(held_out[[9, 19]], afresh.classifier().target_scores[[9, 19]])


def test_a_classifier_has_no_array_with_a_row_for_each_ngram():
    learner = start()
    n_ngrams = learner.featurized.target.ngram_matrix()[0].ngrams.shape[1]
    assert max(map(np.size, learner.classifier())) < len(learner.classes) * n_ngrams / 10


@pytest.mark.parametrize("columns", [1, 2 * CHUNK_COLUMNS + 3])
def test_kernel_products_equal_the_dense_ones(columns):
    rng = np.random.default_rng(0)
    one, other = (
        NgramMatrix(*(sparse.random_array(s, density=0.1, rng=rng).tocsr() for s in shapes))
        for shapes in ([(20, 15), (15, 60)], [(20, 25), (25, 45)])
    )
    a, b = ((each.words @ each.ngrams).toarray() for each in (one, other))
    dual, links = rng.normal(size=(20, columns)), rng.permutation([*range(40), *[-1] * 20])
    np.testing.assert_allclose(one.gram_matmat(dual), a @ a.T @ dual, atol=1e-12)
    np.testing.assert_allclose(one.kernel_matmat(other, dual), a[:, :45] @ b.T @ dual, atol=1e-12)
    expected = a[:, links >= 0] @ b[:, links[links >= 0]].T @ dual
    np.testing.assert_allclose(one.linked(links).kernel_matmat(other, dual), expected, atol=1e-12)


def test_respelling_many_words_at_once_equals_doing_each_alone():
    corpus, words = made_up(500, "abcde"), made_up(400, "abcde", seed=1)
    matches = (process.extractOne(w, corpus, scorer=fuzz.ratio, score_cutoff=80) for w in words)
    expected = [match[0] if match else word for word, match in zip(words, matches, strict=True)]
    assert Speller(corpus).respell(words) == expected != words
    assert Speller([]).respell(words) == words


def test_too_many_classes_are_refused_but_an_existing_task_still_fits(tmp_path):
    labels = [f"class {n}" for n in range(MAX_CLASSES + 1)]
    check_class_count(["", *labels[1:]])
    rows = [Row(f"{name} {n}", f"good {name} {n}", "", name) for name in labels for n in range(2)]
    rows += [Row(f"P{n}", f"good {n}", f"gut {n}", "") for n in range(5)]
    rows += [Row(f"T{n}", "", f"gut so {n}", labels[n]) for n in range(5)]
    message = "1,001 classes, and at most 1,000"
    with pytest.raises(htla.InputError, match=message):
        htla.run(str(save(rows, tmp_path / "many.csv")), k=2, rounds=1, seeds=1, jobs=1)
    with pytest.raises(htla.InputError, match=message):
        htla.CrossLanguageClassifier().fit(labels, labels, target=["gut", "gut so"])
    assert start(rows).classifier().target_scores.shape == (5, MAX_CLASSES + 1)
