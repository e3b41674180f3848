"""The encoder as a teacher and as a predictor, with a stand-in that knows the simulator's words."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from htla.active import storage
from htla.active.learner import ActiveLearner
from htla.datasets.corpus import Row
from htla.datasets.task import make_task
from htla.features import embeddings
from htla.models import teacher, word_pairs
from htla.models.featurized import FeaturizedTask
from htla.models.linear import NO_LABELS, LinearClassifier, TargetLabels
from htla.models.ridge import DENSE_PENALTY, dense_left_out_scores
from htla.models.source_classifier import PENALTY
from htla.settings import LearnerConfig
from tests.support.samples import german_words, several_rows, small_rows

TAUGHT, UNTAUGHT = LearnerConfig(encoder=True), LearnerConfig(encoder=True, without="teacher")


@pytest.fixture(autouse=True)
def encoder(monkeypatch):
    """It sums a random vector for each word, or for the word's `meanings`. It notes all texts."""

    def encode(texts, normalize_embeddings):
        model.read += texts
        return np.array([sum(map(vector, re.findall(r"\w+|$", text.lower()))) for text in texts])

    def vector(word):
        return np.random.default_rng([*model.meanings.get(word, word).encode()]).normal(size=48)

    model = SimpleNamespace(encode=encode, meanings={}, read=[])
    monkeypatch.setattr(embeddings, "load", lambda: model)
    monkeypatch.setattr(embeddings, "_cache", {})
    return model


def start(rows, config=TAUGHT, several=False):
    task, _, _ = make_task(rows, several)
    return ActiveLearner(FeaturizedTask(task), config, 0)


def with_all(rows, several=False):
    """A learner with pairs, words and labels, of which one has a class that the source lacks."""
    sources = [row for row in rows if row.source]
    pairs = dict([(n, row.target) for n, row in enumerate(sources) if row.target][:10])
    truth = [row.label for row in rows if not row.source]
    labels = NO_LABELS.added(dict(enumerate([*truth[:19], "another"])))
    return start(rows, TAUGHT, several).receive(pairs | german_words()).with_labels(labels)


def partly_labelled():
    return [
        row._replace(label="") if row.source and n % 3 == 0 else row
        for n, row in enumerate(several_rows(240))
    ]


def test_left_out_scores_are_scikit_learns():
    rng = np.random.default_rng(0)
    rows, y = rng.normal(size=(12, 20)), rng.normal(size=(12, 3))
    ridge = Ridge(DENSE_PENALTY, fit_intercept=False)
    expected = cross_val_predict(ridge, rows - rows.mean(axis=0), y, cv=LeaveOneOut())
    np.testing.assert_allclose(dense_left_out_scores(rows, y), expected)


@pytest.mark.parametrize("several", [False, True])
def test_the_student_is_a_ridge_on_the_labels_and_on_the_teachers_scores(several):
    featurized = start(partly_labelled() if several else small_rows(), several=several).featurized
    student, is_labelled = featurized.teacher.student, featurized.labels != ""
    vectors = embeddings.embed(featurized.task.sources)
    goals = Ridge(DENSE_PENALTY).fit(vectors[is_labelled], student.one_hot).predict(vectors)
    goals[is_labelled] = student.one_hot
    rows, _ = featurized.source.ngram_matrix()
    dense = (rows.words @ rows.ngrams).toarray()
    expected = Ridge(PENALTY).fit(dense, goals).predict(dense)
    np.testing.assert_allclose(student.scores, expected - expected.mean(axis=0), atol=0.005)
    assert abs(student.scores - featurized.source_classifier.scores).max() > 0.05


@pytest.mark.parametrize("step", [1, -1])
def test_it_teaches_words_that_no_source_document_has(encoder, step):
    encoder.meanings = {"hike": "walked", "fry": "cooked"}
    rows = [Row(f"{t}{n}", t, "", t) for t in ("walked far", "cooked well") for n in range(3)]
    rows += [Row(f"{t}{n}", "", t, "") for t in ("пошли туда", "жарим мясо") for n in range(3)]
    glossary = dict(zip(["hike", "fry"], ["пошли", "жарим"][::step], strict=True))
    learner = start(rows, LearnerConfig(encoder=True, gamma=0.1)).receive(glossary)
    scores = learner.trainer().refiner.fit(
        learner.classes, NO_LABELS.encoded(learner.classes, False), None, 1
    )
    assert scores.labels()[::3].tolist() == ["walked far", "cooked well"][::step]
    assert learner.featurized.word_pairs(glossary) is None


def test_it_changes_the_scores_but_not_the_completion():
    glossary = german_words() | {"zebra": "und"}
    taught, untaught = (start(small_rows(), each).receive(glossary) for each in (TAUGHT, UNTAUGHT))
    assert "zebra" in set(taught.trainer().words.words) - set(untaught.trainer().words.words)
    np.testing.assert_array_equal(taught.svm.latent, untaught.svm.latent)
    assert abs(taught.classifier().target_scores - untaught.classifier().target_scores).max() > 0.01


def test_only_so_many_unlabelled_documents_and_entries_are_embedded(encoder, monkeypatch):
    monkeypatch.setattr(teacher, "MAX_UNLABELLED", 10)
    monkeypatch.setattr(word_pairs, "MAX_RELATED", 5)
    unused = {f"qx{n}": f"zzj{n}" for n in range(300)}
    related = {f"qz{n}": f"Wochenende{n}" for n in range(300)}
    rows = [*small_rows(), Row("last", "", "Wochenende", "")]
    start(rows).receive(unused | related).classifier()
    unlabelled = {row.source for row in rows if row.source and not row.label}
    counts = [len(set(encoder.read) & set(texts)) for texts in (unlabelled, unused, related)]
    assert counts == [10, 0, 5]


@pytest.mark.parametrize("several", [False, True])
def test_a_stored_model_scores_new_documents_as_the_target_ones_and_embeds_no_others(
    encoder, several
):
    rows = partly_labelled() if several else small_rows()
    fitted = with_all(rows, several).classifier()
    stored = with_all(rows, several).with_fit(storage.load(LinearClassifier, storage.dump(fitted)))
    embeddings._cache.clear()
    encoder.read.clear()
    targets = stored.featurized.task.targets
    scores = stored.predictor().scores(targets)
    np.testing.assert_allclose(scores, fitted.target_scores, atol=0.1 if several else 0.01)
    assert set(encoder.read) == set(targets)


def test_no_label_reaches_its_own_score():
    learner = with_all(small_rows())
    changed = learner.with_labels(learner.labels.added({0: "another"}))
    one, other = (each.calibration().held_out for each in (learner, changed))
    np.testing.assert_array_equal(one[0], other[0])
    assert (one[1] != other[1]).any()


def test_unbought_translations_and_labels_change_no_score(encoder):
    def scores(rows):
        return start(rows).receive(german_words()).classifier().target_scores

    altered = [
        row._replace(target=row.target and "anders") if row.source else row._replace(label="x")
        for row in small_rows()
    ]
    np.testing.assert_array_equal(scores(altered), scores(small_rows()))
    assert "anders" not in encoder.read


def weight(targets, labels=NO_LABELS, glossary=None):
    """The encoder's weight where the target documents are these forms of the source's."""
    sources = [row for row in small_rows() if row.source and row.label]
    rows = [*sources, *(Row(f"t{row.id}", "", targets(row.source), "") for row in sources)]
    return start(rows).receive(glossary or {}).trainer()._zero_shot.weight(labels)


def test_with_nothing_bought_texts_that_all_look_alike_to_it_give_it_no_weight():
    assert weight(str) > 0.8
    assert weight(lambda text: "unknown " * 100 + text) < 0.01


def test_only_random_labels_that_it_gets_wrong_lower_its_weight():
    truth = [row.label for row in small_rows() if row.source and row.label]
    wrong = dict(enumerate(np.random.default_rng(0).permutation(truth).tolist()))
    assert weight(str, NO_LABELS.added(dict(enumerate(truth)))) > 0.8
    assert weight(str, TargetLabels(wrong, given=frozenset(wrong))) == weight(str)
    assert weight(str, NO_LABELS.added(wrong)) < 0.3


def test_a_dictionary_shows_whether_it_knows_the_language():
    words = list(german_words())
    assert weight(str, glossary=dict(zip(words, words, strict=True))) > 0.8
    assert weight(str, glossary=dict(zip(words, reversed(words), strict=True))) < 0.1
