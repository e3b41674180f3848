"""Each baseline against a dense computation from its definition."""

import numpy as np
import pytest
from scipy.linalg import block_diag, eigh
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from htla import InputError, numerics
from htla.completion.matrix import BlockMatrix
from htla.datasets.task import make_task
from htla.models.featurized import FeaturizedTask
from htla.models.methods import PAPER_METHODS, projections, tsl, tuning
from htla.models.methods.interface import MethodInput, MethodResult
from htla.settings import CompletionConfig
from tests.support.references import convex_problem, observed_matrix
from tests.support.samples import block_matrix, halves, small_rows

SIZES = {"source_rows": 40, "target_rows": 25, "pairs": 14, "widths": (18, 11)}
PARTS = SOURCE, TARGET, PAIRS = halves(0, **SIZES)
MATRIX = block_matrix(0, **SIZES)
FILLED = np.nan_to_num(observed_matrix(*PARTS))


def assert_same_columns(actual, expected):
    """Up to each column's sign, and one scale for them all."""
    signs = np.sign(np.sum(actual * expected, axis=0))
    actual, expected = actual / np.linalg.norm(actual), expected / np.linalg.norm(expected)
    np.testing.assert_allclose(actual * signs, expected, atol=1e-5)


def make_inputs(count, rows=None):
    task, oracle, scorer = make_task(rows or small_rows())
    featurized, bought = FeaturizedTask(task), task.pool[:count]
    texts = oracle.translate(task.ids[row] for row in bought).values()
    pairs = dict(zip(bought, texts, strict=True))
    return MethodInput(featurized, pairs, featurized.matrix(pairs), CompletionConfig(), 0), scorer


def test_lsi_is_the_svd_with_the_gaps_at_zero():
    assert_same_columns(projections.lsi(MATRIX, 5), FILLED @ np.linalg.svd(FILLED)[2][:5].T)


@pytest.mark.parametrize("ridge", [0.01, 3])
def test_opca_solves_the_generalised_eigenproblem(ridge):
    signal = block_diag(*(np.cov(half.T, bias=True) for half in (SOURCE, TARGET)))
    differences = np.hstack([SOURCE[PAIRS], -TARGET[25:]])
    axes = eigh(signal, differences.T @ differences + ridge * np.eye(29))[1][:, :-6:-1]
    assert_same_columns(projections.opca(MATRIX, ridge, 5), block_diag(SOURCE, TARGET[:25]) @ axes)


@pytest.mark.parametrize("kappa", [0.05, 10])
def test_kcca_is_regularised_cca_on_the_pairs_words(kappa):
    means = SOURCE[PAIRS].mean(axis=0), TARGET[25:].mean(axis=0)
    joint = np.hstack([SOURCE[PAIRS] - means[0], TARGET[25:] - means[1]])
    scatter = joint.T @ joint
    within = block_diag(scatter[:18, :18], scatter[18:, 18:])
    axes = eigh(scatter - within, within + kappa * np.eye(29))[1][:, :-6:-1]
    expected = block_diag(SOURCE - means[0], TARGET[:25] - means[1]) @ axes
    assert_same_columns(projections.KernelCCA(MATRIX).latent(kappa, 5), expected)


@pytest.mark.parametrize("mu", [0, 0.01])
def test_tsl_ends_where_the_dense_iteration_does_and_near_the_convex_optimum(mu):
    m = observed_matrix(*halves(1))
    dense = np.zeros_like(m)
    for _ in range(3_000):
        left, values, right = np.linalg.svd(np.where(np.isnan(m), dense, m) - mu, False)
        dense = np.maximum(left * np.maximum(values - 0.5, 0) @ right, 0)
    factors, converged = tsl.complete(block_matrix(1), 0.5, mu, tolerance=1e-6)
    assert converged
    completed = np.maximum(factors.a @ factors.b.T, 0)
    # With few pairs and no L1 term, the missing halves need not be unique.
    compared = ~np.isnan(m) | (mu > 0)
    np.testing.assert_allclose(completed[compared], dense[compared], atol=2e-3)

    x, _, reference = convex_problem(*halves(1), 0.5, mu, 0, nonnegative=True)
    best = reference.solve(solver="SCS", eps=1e-5)
    x.value = completed
    assert reference.objective.value == pytest.approx(best, rel=5e-3)


def test_svm_sc_learns_from_the_labels_that_it_gave_the_pairs():
    inputs, _ = make_inputs(60)
    matrix, labels = inputs.matrix, inputs.labels
    source, target = np.hsplit(matrix.values.toarray(), [matrix.source_columns])
    pair_labels = LinearSVC().fit(source[:88], labels[:88]).predict(source[matrix.pairs])
    target_svm = LinearSVC(C=3, class_weight="balanced").fit(target[matrix.pairs], pair_labels)
    (result,) = PAPER_METHODS["svm-sc"].fit(inputs, [{"C": 3, "balanced": True}])
    np.testing.assert_array_equal(result.predictions, target_svm.predict(target[188:]))


@pytest.mark.parametrize("centred", [False, True])
def test_a_representation_goes_to_the_same_classifier_as_dmmcs(centred):
    inputs, _ = make_inputs(60)
    dense = inputs.matrix.values.toarray()
    sides = np.vsplit(dense @ np.linalg.svd(dense, full_matrices=False)[2][:10].T, [188])
    source, target = (normalize(side - centred * side.mean(axis=0)) for side in sides)
    expected = LinearSVC().fit(source[:88], inputs.labels[:88]).predict(target)
    _, result = PAPER_METHODS["lsi"].fit(
        inputs, [{"rank": r, "centred": centred} for r in (20, 10)]
    )
    np.testing.assert_array_equal(result.predictions, expected)


@pytest.mark.parametrize("name", PAPER_METHODS)
class TestContract:
    def test_the_default_beats_the_commonest_class_and_is_on_the_grid(self, name):
        method, (inputs, scorer) = PAPER_METHODS[name], make_inputs(100)
        (result,) = method.fit(inputs, [method.default])
        assert result.converged
        assert scorer.accuracy(result.predictions) > scorer.accuracy(scorer.commonest()) + 0.1
        assert method.default in method.grid

    @pytest.mark.parametrize("count", [1, 2])
    def test_it_copes_with_hardly_any_pairs(self, name, count):
        method, (inputs, _) = PAPER_METHODS[name], make_inputs(count)
        (result,) = method.fit(inputs, [tuning.tune_on_pairs(method, inputs)])
        assert result.predictions is None or len(result.predictions) == 62


def test_holding_pairs_out_is_the_same_as_never_pairing_them():
    held = MATRIX.hold_out(PAIRS[:3])
    expected = BlockMatrix.assemble(SOURCE, TARGET, PAIRS[3:])
    np.testing.assert_array_equal(held.values.toarray(), expected.values.toarray())
    np.testing.assert_array_equal(held.contrast, expected.contrast)


def test_tuning_prefers_the_setting_whose_halves_agree_and_ties_go_to_the_default():
    inputs, _ = make_inputs(60)
    svm_sc, pair_counts = PAPER_METHODS["svm-sc"], []

    def fit(inputs, settings):
        pair_counts.append(len(inputs.matrix.pairs))
        (correct,) = svm_sc.fit(inputs, [svm_sc.default])
        results = {"backwards": MethodResult(correct.predictions[::-1]), "zero": MethodResult(None)}
        return (results.get(setting, correct) for setting in settings)

    method = svm_sc._replace(fit=fit, grid=["zero", "sound", "backwards", "as sound"])
    assert tuning.tune_on_pairs(method._replace(default="backwards"), inputs) == "sound"
    assert tuning.tune_on_pairs(method._replace(default="as sound"), inputs) == "as sound"
    assert pair_counts == [45] * 8


@pytest.mark.parametrize("name", ["kcca", "opca"])
def test_a_kernel_that_would_not_fit_is_refused(name, monkeypatch):
    monkeypatch.setattr(numerics, "available_memory", lambda: 1_000)
    with pytest.raises(InputError, match="Use fewer pairs"):
        list(PAPER_METHODS[name].fit(make_inputs(60)[0], [PAPER_METHODS[name].default]))
