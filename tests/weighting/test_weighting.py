import json
import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.base import clone
from sklearn.metrics.pairwise import cosine_similarity, rbf_kernel
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import htla
from htla import InputError, WeightingClassifier
from htla.compute.splits import Splits
from htla.datasets import topics
from htla.experiments import few_shot
from htla.reporting import weighting_text
from htla.settings import SamplingConfig
from htla.weighting import classifiers, forms, inspection
from htla.weighting.forms import normalized_counts
from htla.weighting.learning import HeldOutDocuments, SoftmaxLikelihood, learn
from htla.weighting.statistics import ClassStatistics
from htla.weighting.tasks import TopicCorpus
from tests.support.references import finite_differences


@cache
def english():
    rows = topics.load("sim:en").content.split(0)
    return [row.source for row in rows], [row.label for row in rows]


def sample(count, **sizes):
    corpus = TopicCorpus.of(*english())
    return corpus.sample(
        corpus.usable_topics(3, 2), SamplingConfig(**sizes), count, np.random.default_rng(0)
    )


def test_the_statistics_count_what_the_slides_say():
    counts = sparse.csr_array([[2.0, 0, 1], [1, 0, 0], [0, 4, 1]])
    u = ClassStatistics.of(counts, np.array([0, 0, 1])).for_columns(slice(None))
    assert u.occurrences.tolist() == [[3, 0, 1], [0, 4, 1]]
    assert u.class_frequency.tolist() == [[2, 0, 1], [0, 1, 1]]
    assert (u.class_length.tolist(), u.class_documents.tolist(), u.total_documents) == (
        [[4], [5]],
        [[2], [1]],
        3,
    )
    assert (u.document_frequency.tolist(), u.mean_length) == ([[2, 1, 2]], 3)


def test_naive_bayes_rocchio_and_the_svm_are_the_usual_ones():
    (task,) = sample(1, train=4, test=3)
    train, test = task.train.toarray(), task.test.toarray()
    bayes = MultinomialNB(alpha=0.3).fit(train, task.y_train)
    np.testing.assert_allclose(
        classifiers.naive_bayes_scores(task, "counts", 0.3), bayes.predict_joint_log_proba(test)
    )

    idf = np.log(len(train) / (train > 0).sum(axis=0))
    centroids = pd.DataFrame(train * idf).groupby(task.y_train).mean()
    np.testing.assert_allclose(
        classifiers.rocchio_scores(task, "counts", False), (test * idf) @ centroids.T
    )
    lengths = np.linalg.norm(test * idf, axis=1, keepdims=True)
    np.testing.assert_allclose(
        classifiers.rocchio_scores(task, "counts", True),
        lengths * cosine_similarity(test * idf, centroids),
    )

    train, test = (normalize(np.log1p(rows) * idf) for rows in (train, test))
    expected = LinearSVC(tol=1e-8).fit(train, task.y_train).decision_function(test)
    np.testing.assert_allclose(
        classifiers._linear_scores(LinearSVC, task, 0, 1), expected, atol=1e-3
    )


def test_the_gradient_and_the_hessian_by_finite_differences():
    rng = np.random.default_rng(0)
    likelihood, beta = (
        SoftmaxLikelihood(rng.normal(size=(9, 4, 5)), rng.integers(4, size=9)),
        rng.normal(size=5),
    )
    np.testing.assert_allclose(
        likelihood.loss(beta, 0.3)[1],
        finite_differences(lambda b: likelihood.loss(b, 0.3)[0], beta),
        atol=1e-7,
    )
    rows = [
        finite_differences(lambda b, i=i: likelihood.loss(b, 0.3)[1][i], beta) for i in range(5)
    ]
    np.testing.assert_allclose(likelihood.hessian(beta, 0.3), rows, atol=1e-7)


def test_the_kernel_form_agrees_with_the_exact_one():
    """The exact form has one coefficient for each test document and class, as in the slides."""
    tasks, penalty = sample(12, classes=3), 1e-2
    g, held_out = learn(tasks, "kernel", penalty), [HeldOutDocuments.of(task) for task in tasks]
    points = np.vstack([documents.points for documents in held_out]) * g.kernel.scales
    sums = sparse.block_diag(
        [sparse.kron(np.eye(3), documents.x) for documents in held_out]
    ).toarray()
    gram = sums @ rbf_kernel(points, gamma=1 / (2 * forms.KERNEL_WIDTH**2)) @ sums.T

    y = np.concatenate([documents.y for documents in held_out])

    def arranged(flat):
        return flat.reshape(12, 3, 3).transpose(0, 2, 1).reshape(36, 3)

    def loss(alpha):
        logs = log_softmax(arranged(gram @ alpha), axis=1)
        return penalty * alpha @ gram @ alpha - logs[np.arange(36), y].mean()

    exact = log_softmax(arranged(gram @ minimize(loss, np.zeros(108), tol=1e-4).x), axis=1)
    scores = [
        normalized_counts(t.test) @ ClassStatistics.of(t.train, t.y_train).weights(g).T
        for t in tasks
    ]
    assert len(points) > 4 * len(g.kernel.landmarks)
    assert np.ptp(exact) > 0.5
    np.testing.assert_allclose(log_softmax(np.vstack(scores), axis=1), exact, atol=0.02)


@pytest.mark.parametrize("form", classifiers.LEARNED_FORMS)
def test_a_learned_g_favours_a_word_that_no_other_class_has(form):
    *learning, task = sample(80)
    curves = inspection.weight_curves(learn(learning, form), task).set_index(
        ["function", "elsewhere", "occurrences"]
    )["weight"]
    assert curves["Learned g", 0, 2] > max(curves["Learned g", 4, 2], 0)
    assert curves["Naive Bayes", 0, 2] == curves["Naive Bayes", 4, 2] == pytest.approx(np.log(3))


def test_tasks_have_the_sizes_asked_for_and_held_out_topics_stay_unseen():
    splits = Splits(topics.load("sim:en"))
    samples = [
        few_shot.sample_tasks(splits, SamplingConfig(train=3, test=2, learning_tasks=9), seed, 4)
        for seed in range(4)
    ]
    for learning, testing, *_ in samples:
        assert not {*np.ravel([t.class_names for t in learning])} & {
            *np.ravel([t.class_names for t in testing])
        }
        assert {(t.train.shape[0], t.test.shape[0]) for t in testing} == {(9, 6)}
    assert len({tuple(tasks.testing[0].class_names) for tasks in samples}) > 1
    assert len(TopicCorpus.of(["a b", "A  b", "a c"], list("xxy")).labels) == 2


@pytest.mark.slow
def test_the_command_on_a_users_table_and_across_corpora(command, tmp_path):
    texts, labels = english()
    pd.DataFrame({"Text": texts, "Label": labels}).to_excel(table := tmp_path / "mine.xlsx")
    small = "--tasks", 6, "--seeds", 2, "--learning-tasks", 6

    def run(*more):
        return pd.DataFrame(json.loads(command("meta", *small, "--format", "json", *more)[1]))

    from_table, from_corpus = run("--data", table), run()
    assert from_table.groupby("method")["task"].apply(list).to_dict() == {
        name: [1, 2, 3, 4, 5, 6] for name in classifiers.CLASSIFIERS
    }
    assert from_table["accuracy"].tolist() == from_corpus["accuracy"].tolist()
    assert (from_table["simulated"].any(), from_corpus["simulated"].all()) == (False, True)
    crossed = run(
        "--data", table, "--learn-on", "sim:zh", "--method", "kernel", "--save", tmp_path / "g.json"
    )
    assert crossed[["classes", "held_out"]].drop_duplicates().to_numpy().tolist() == [[5, "corpus"]]
    assert (
        WeightingClassifier.load(tmp_path / "g.json").fit(texts, labels).score(texts, labels) > 0.3
    )
    assert "The best baseline is" in command("meta", *small)[1]
    for flags, cause in {
        ("--train", 500): "topics of at least 501",
        ("--learn-on", "sim:en"): "Choose another with --learn-on, or none",
    }.items():
        status, _, errors = command("meta", *flags)
        assert (status, cause in errors) == (2, True)


def test_r52_reads_alike_from_upstreams_layout(folders):
    data, _ = folders
    (data / "r52").mkdir()
    (data / "r52/reuters-r52-test.tab").write_text(
        "Category\tText\nd\tstring\nclass\t\n\nearn\tup a lot\n"
    )
    upstream = topics.load("r52").content
    (data / "r52.csv").write_text("label,text\nearn,up a lot\n")
    assert topics.load("r52").content.digest == upstream.digest


def test_the_summary_pairs_by_seed_and_admits_a_loss():
    rows = [(name, seed, task, base + 0.1 * seed + noise * seed)
            for name, base, noise in [("kernel", 0.3, 0.01), ("svm", 0.5, 0), ("rocchio", 0.1, 0)]
            for seed in range(3) for task in range(2)]  # fmt: skip
    records = pd.DataFrame(rows, columns=["method", "seed", "task", "accuracy"])
    assert weighting_text.summary(records) == (
        "The best baseline is SVM, one against all, at 60.0%; "
        "the kernel g is −19.0 points against it (95% interval −21.5 to −16.5)."
    )


@pytest.mark.parametrize("form", classifiers.LEARNED_FORMS)
def test_the_classifier_saves_loads_clones_and_pickles(tmp_path, form):
    texts, labels = english()
    learned = WeightingClassifier.learn(
        texts[:300], labels[:300], form=form, learning_tasks=40, train=10
    )
    learned.save(tmp_path / "g.json")
    expected = learned.fit(texts[300:350], labels[300:350]).decision_function(texts[350:])
    assert learned.score(texts[350:], labels[350:]) > 0.5
    for other in (
        WeightingClassifier.load(tmp_path / "g.json"),
        clone(learned),
        pickle.loads(pickle.dumps(learned)),
    ):
        scores = other.fit(texts[300:350], labels[300:350]).decision_function(texts[350:])
        np.testing.assert_array_equal(scores, expected)
    np.testing.assert_allclose(learned.decision_function(texts[-1:]), expected[-1:])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "format version 2"),
        ({"format": "other"}, "not a saved"),
        ({"coefficients": [1]}, "damaged"),
        ({"penalty": 10**400}, "damaged"),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, change, cause):
    learn(sample(4), "kernel", 1).save(path := tmp_path / "g.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        WeightingClassifier.load(path)


def test_svm_sc_with_a_learned_g_learns_from_many_pairs_and_survives_one():
    few, many = htla.compare(method="svm-sc-g", pairs="1,100", seeds=1)["accuracy"]
    assert few < 0.4 < many
