import pickle
import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer

import htla
from htla import CrossLanguageClassifier, InputError
from htla.datasets.task import sample_order
from tests.support.samples import ROOT, save, small_rows

SOURCES = [row for row in small_rows() if row.source]
TARGETS = [row for row in small_rows() if not row.source]
X, Y = [row.source for row in SOURCES], [row.label for row in SOURCES]
TEXTS, TRUTH = [row.target for row in TARGETS], [row.label for row in TARGETS]
PAIRS = {index: row.target for index, row in enumerate(SOURCES) if row.target}


def fitted(y=Y, **parameters):
    return CrossLanguageClassifier(**parameters).fit(X, y, target=TEXTS, translations=PAIRS)


def test_the_readmes_example(capsys):
    readme = (ROOT / "README.md").read_text()
    example = re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1]
    exec(example, {})
    assert len(example.strip().splitlines()) <= 10
    assert capsys.readouterr().out.strip() == example.rpartition("# ")[2].strip()


@pytest.mark.parametrize("model", ["refined", "dmmc"])
def test_asking_and_supplying_follow_a_run(tmp_path, model):
    table = save(small_rows(), tmp_path / "a.csv")
    run = htla.run(table, strategy="design", k=15, rounds=2, seeds=1, model=model)
    estimator = CrossLanguageClassifier(model=model).fit(X, Y, target=TEXTS)
    for picks, accuracy in zip(run["picks"], run["accuracy"], strict=True):
        rows = estimator.propose(15)
        assert [SOURCES[row].id for row in rows] == picks
        estimator.receive({row: PAIRS[row] for row in rows})
        assert estimator.score(TEXTS, TRUTH) == pytest.approx(accuracy)


@pytest.mark.parametrize("model", ["refined", "dmmc"])
def test_a_fitted_document_is_placed_on_its_own_row_with_its_own_scores(model):
    estimator = fitted(model=model)
    learner = estimator.learner_
    np.testing.assert_allclose(estimator.transform(TEXTS), learner.svm.latent[len(X) :], atol=1e-3)
    source_latent = estimator.transform(X[:50], language="source")
    np.testing.assert_allclose(source_latent, learner.svm.latent[:50], atol=1e-3)
    scores = estimator.decision_function(TEXTS)
    np.testing.assert_allclose(scores, learner.classifier().target_scores, atol=1e-2)


def test_new_documents_get_the_same_answer_alone_or_in_a_batch():
    estimator, new = fitted(), ["Das Brot ist frisch", "", "🙂", "The airport hotel", TEXTS[0]]
    for method in (estimator.decision_function, estimator.transform):
        np.testing.assert_allclose(method(new), [method([text])[0] for text in new], atol=1e-12)


def test_it_clones_and_pickles():
    estimator = fitted(lam=2)
    again = pickle.loads(pickle.dumps(estimator))
    np.testing.assert_array_equal(
        again.decision_function(TEXTS), estimator.decision_function(TEXTS)
    )
    assert clone(estimator).get_params() == estimator.get_params()
    with pytest.raises(NotFittedError):
        clone(estimator).predict(TEXTS)


def test_its_keywords_are_the_released_ones():
    assert CrossLanguageClassifier().get_params().items() >= {
        "gamma": "auto", "mu": 0, "lam": 1, "rank": 60, "model": "refined", "encoder": False,
        "pay": "document", "class_shares": None, "strategy": "design", "term_price": 1,
        "random_state": 0,
    }.items()  # fmt: skip
    assert repr(CrossLanguageClassifier(lam=2)) == "CrossLanguageClassifier(lam=2)"
    with pytest.raises(TypeError, match="unexpected keyword argument 'lamda'"):
        CrossLanguageClassifier(lamda=2)


def test_two_classes_of_numbers_with_gaps():
    y = pd.Series([{"": np.nan, "food": -1}.get(label, 1) for label in Y])
    estimator = fitted(y)
    assert estimator.classes_.tolist() == [-1, 1]
    scores = estimator.decision_function(TEXTS)
    np.testing.assert_array_equal(estimator.predict(TEXTS), np.sign(scores))


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_features_in_any_container_give_one_result():
    words, results = TfidfVectorizer().fit(TEXTS + list(PAIRS.values())), []
    source, target = TfidfVectorizer().fit_transform(X), words.transform(TEXTS)
    for kind in (
        sparse.csr_matrix,
        sparse.csr_array,
        sparse.csr_matrix.toarray,
        sparse.csr_matrix.todense,
    ):
        estimator = CrossLanguageClassifier().fit(kind(source), Y, target=kind(target))
        rows = estimator.propose(60)
        bought = kind(words.transform([PAIRS[row] for row in rows]))
        estimator.receive(dict(zip(rows, bought, strict=True)))
        results.append(estimator.decision_function(kind(target)))
        np.testing.assert_allclose(results[-1], results[0], atol=1e-9)
    assert estimator.score(target, TRUTH) > 0.4
    with pytest.raises(InputError, match=r"must have .* features"):
        estimator.predict(source)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda new: new.fit(X, Y[:3], target=TEXTS), "one entry for each"),
        (lambda new: new.fit(X, ["a"] * len(X), target=TEXTS), "two classes"),
        (lambda new: new.fit(X, Y, target=[]), "target is neither"),
        (lambda new: new.fit(X, Y, target=[*TEXTS, None]), "mixes text"),
        (lambda new: new.fit(X, Y, target=np.eye(9)), "both languages as text"),
        (lambda new: new.fit(X, Y, target=TEXTS).predict(TEXTS), "Nothing links"),
        (lambda new: new.fit(X, Y, target=TEXTS).receive({-1: "a"}), "no row of X"),
        (lambda new: new.set_params(lam=-1).fit(X, Y, target=TEXTS), "lam must be"),
        (lambda _: fitted(gamma=1e3), "completion is zero"),
        (lambda _: fitted().predict("ein Text"), "not one string"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call(CrossLanguageClassifier())


TABLE = pd.DataFrame(SOURCES)
INDEXED = {
    "shuffled": TABLE.sample(frac=1, random_state=0),
    "filtered": TABLE.iloc[3:],
    "named": TABLE.set_index("id"),
    "plain": TABLE,
}


@pytest.mark.parametrize("kind", INDEXED)
def test_a_series_reaches_its_own_documents_by_index_or_by_position(kind):
    table = INDEXED[kind]
    for by_index in (True, False):
        estimator = CrossLanguageClassifier(model="dmmc").fit(
            table.source, table.label, target=TEXTS
        )
        rows = estimator.propose(10)
        given = table.target.iloc[rows]
        estimator.receive(given if by_index else pd.Series(list(given), rows))
        assert estimator.learner_.translations == dict(zip(rows, given, strict=True))


def test_a_series_that_could_mean_other_documents_is_refused():
    table, estimator = INDEXED["shuffled"], CrossLanguageClassifier(model="dmmc")
    rows = estimator.fit(list(table.source), list(table.label), target=TEXTS).propose(10)
    with pytest.raises(InputError, match="by position"):
        estimator.receive(table.target.iloc[rows])
    with pytest.raises(InputError, match="by position"):
        estimator.fit(table.source, table.label, target=TEXTS, translations=table.target.iloc[rows])
    with pytest.raises(InputError, match="by position"):  # It has rows that X has not.
        estimator.fit(TABLE.source[3:], Y[3:], target=TEXTS, translations=TABLE.source[:10])


def test_labels_in_the_estimator_give_the_accuracy_of_a_run_and_a_probability(tmp_path):
    table = save(small_rows(), tmp_path / "a.csv")
    run = htla.run(table, strategy="random", k=100, rounds=1, seeds=1, labels=25)
    rows, others = np.split(sample_order(0, len(TEXTS)), [25])
    estimator = fitted().receive_labels({row: TRUTH[row] for row in rows})
    texts, truth = np.array(TEXTS)[others], np.array(TRUTH)[others]
    assert estimator.score(texts, truth) == pytest.approx(run["accuracy"][0])
    probabilities = estimator.predict_proba(texts)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert list(estimator.classes_[probabilities.argmax(axis=1)]) == list(estimator.predict(texts))
    assert (
        pickle.loads(pickle.dumps(estimator)).predict_proba(texts).tolist()
        == probabilities.tolist()
    )


def test_class_shares_name_the_users_own_classes():
    y = [{"": None, "food": 10}.get(label, 9) for label in Y]
    estimator = fitted(y, class_shares={10: 0.8})
    assert (
        np.mean(estimator.predict(TEXTS) == 10)
        > 0.7
        > 0.4
        > np.mean(fitted(y).predict(TEXTS) == 10)
    )
    assert clone(estimator).class_shares == {10: 0.8}
    with pytest.raises(InputError, match="'11' is no class"):
        fitted(y, class_shares={11: 0.8})


@pytest.mark.parametrize(
    ("labels", "cause"),
    [({0: "fod"}, "nearest is 'food'"), ({62: "food"}, "no row of target"), (["food"], "mapping")],
)
def test_a_bad_label_names_its_cause(labels, cause):
    with pytest.raises(InputError, match=cause):
        fitted().receive_labels(labels)
