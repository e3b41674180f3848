"""Each baseline against a dense computation from its definition."""

import numpy as np
import pytest
from scipy.linalg import block_diag, eigh
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from htla import InputError, numerics
from htla.completion.matrix import BlockMatrix
from htla.config import CompletionConfig
from htla.datasets.task import make_task
from htla.models import tuning
from htla.models.baselines import kcca, lsi, opca, tsl
from htla.models.featurized import FeaturizedTask
from htla.models.interface import MethodInput, MethodResult
from htla.models.methods import PAPER_METHODS
from tests.support.references import convex_problem, with_gaps
from tests.support.samples import block_matrix, halves, small_rows

SIZES = {"source_rows": 40, "target_rows": 25, "pairs": 14, "widths": (18, 11)}
PARTS = SOURCE, TARGET, PAIRS = halves(0, **SIZES)
MATRIX = block_matrix(0, **SIZES)
FILLED = np.nan_to_num(with_gaps(*PARTS))


def assert_same_columns(found, expected):
    """Up to each column's sign, and one scale for them all."""
    signs = np.sign(np.sum(found * expected, axis=0))
    found, expected = found / np.linalg.norm(found), expected / np.linalg.norm(expected)
    np.testing.assert_allclose(found * signs, expected, atol=1e-5)


def evidence_of(count, rows=None):
    task, oracle, scorer = make_task(rows or small_rows())
    featurized, bought = FeaturizedTask(task), task.pool[:count]
    texts = oracle.translate(task.ids[row] for row in bought).values()
    pairs = dict(zip(bought, texts, strict=True))
    return MethodInput(featurized, pairs, featurized.matrix(pairs), CompletionConfig(), 0), scorer


def test_lsi_is_the_svd_with_the_gaps_at_zero():
    assert_same_columns(lsi.latent(MATRIX, 5), FILLED @ np.linalg.svd(FILLED)[2][:5].T)


@pytest.mark.parametrize("ridge", [0.01, 3])
def test_opca_solves_the_generalised_eigenproblem(ridge):
    signal = block_diag(*(np.cov(half.T, bias=True) for half in (SOURCE, TARGET)))
    differences = np.hstack([SOURCE[PAIRS], -TARGET[25:]])
    axes = eigh(signal, differences.T @ differences + ridge * np.eye(29))[1][:, :-6:-1]
    assert_same_columns(opca.latent(MATRIX, ridge, 5), block_diag(SOURCE, TARGET[:25]) @ axes)


@pytest.mark.parametrize("kappa", [0.05, 10])
def test_kcca_is_regularised_cca_on_the_pairs_words(kappa):
    means = SOURCE[PAIRS].mean(axis=0), TARGET[25:].mean(axis=0)
    joint = np.hstack([SOURCE[PAIRS] - means[0], TARGET[25:] - means[1]])
    scatter = joint.T @ joint
    within = block_diag(scatter[:18, :18], scatter[18:, 18:])
    axes = eigh(scatter - within, within + kappa * np.eye(29))[1][:, :-6:-1]
    expected = block_diag(SOURCE - means[0], TARGET[:25] - means[1]) @ axes
    assert_same_columns(kcca.Views(MATRIX).latent(kappa, 5), expected)


@pytest.mark.parametrize("mu", [0, 0.01])
def test_tsl_ends_where_the_dense_iteration_does_and_near_the_convex_optimum(mu):
    m = with_gaps(*halves(1))
    dense = np.zeros_like(m)
    for _ in range(3_000):
        left, values, right = np.linalg.svd(np.where(np.isnan(m), dense, m) - mu, False)
        dense = np.maximum(left * np.maximum(values - 0.5, 0) @ right, 0)
    factors, converged = tsl.complete(block_matrix(1), 0.5, mu, tolerance=1e-6)
    assert converged
    found = np.maximum(factors.a @ factors.b.T, 0)
    # With few pairs and no L1 term, the missing halves need not be unique.
    compared = ~np.isnan(m) | (mu > 0)
    np.testing.assert_allclose(found[compared], dense[compared], atol=2e-3)

    x, _, reference = convex_problem(*halves(1), 0.5, mu, 0, nonnegative=True)
    best = reference.solve(solver="SCS", eps=1e-5)
    x.value = found
    assert reference.objective.value == pytest.approx(best, rel=5e-3)


def test_svm_sc_learns_from_the_labels_that_it_gave_the_pairs():
    inputs, _ = evidence_of(60)
    matrix, labels = inputs.matrix, inputs.labels
    source, target = np.hsplit(matrix.values.toarray(), [matrix.source_columns])
    given = LinearSVC().fit(source[:88], labels[:88]).predict(source[matrix.pairs])
    student = LinearSVC(C=3, class_weight="balanced").fit(target[matrix.pairs], given)
    (found,) = PAPER_METHODS["svm-sc"].fit(inputs, [{"C": 3, "balanced": True}])
    np.testing.assert_array_equal(found.predictions, student.predict(target[188:]))


@pytest.mark.parametrize("centred", [False, True])
def test_a_representation_goes_to_the_same_classifier_as_dmmcs(centred):
    inputs, _ = evidence_of(60)
    dense = inputs.matrix.values.toarray()
    sides = np.vsplit(dense @ np.linalg.svd(dense, full_matrices=False)[2][:10].T, [188])
    source, target = (normalize(side - centred * side.mean(axis=0)) for side in sides)
    expected = LinearSVC().fit(source[:88], inputs.labels[:88]).predict(target)
    _, found = PAPER_METHODS["lsi"].fit(inputs, [{"rank": r, "centred": centred} for r in (20, 10)])
    np.testing.assert_array_equal(found.predictions, expected)


@pytest.mark.parametrize("name", PAPER_METHODS)
class TestContract:
    def test_the_default_beats_the_commonest_class_and_is_on_the_grid(self, name):
        method, (inputs, scorer) = PAPER_METHODS[name], evidence_of(100)
        (found,) = method.fit(inputs, [method.default])
        assert found.converged
        assert scorer.accuracy(found.predictions) > scorer.majority() + 0.1
        assert method.default in method.grid

    @pytest.mark.parametrize("count", [1, 2])
    def test_it_copes_with_hardly_any_pairs(self, name, count):
        method, (inputs, _) = PAPER_METHODS[name], evidence_of(count)
        (found,) = method.fit(inputs, [tuning.tune_on_pairs(method, inputs)])
        assert found.predictions is None or len(found.predictions) == 62


def test_holding_pairs_out_is_the_same_as_never_pairing_them():
    held = MATRIX.hold_out(PAIRS[:3])
    expected = BlockMatrix.assemble(SOURCE, TARGET, PAIRS[3:])
    np.testing.assert_array_equal(held.values.toarray(), expected.values.toarray())
    np.testing.assert_array_equal(held.contrast, expected.contrast)


def test_tuning_prefers_the_setting_whose_halves_agree_and_ties_go_to_the_default():
    inputs, _ = evidence_of(60)
    usual, seen = PAPER_METHODS["svm-sc"], []

    def fit(inputs, settings):
        seen.append(len(inputs.matrix.pairs))
        (sound,) = usual.fit(inputs, [usual.default])
        answers = {"backwards": MethodResult(sound.predictions[::-1]), "zero": MethodResult(None)}
        return (answers.get(setting, sound) for setting in settings)

    method = usual._replace(fit=fit, grid=["zero", "sound", "backwards", "as sound"])
    assert tuning.tune_on_pairs(method._replace(default="backwards"), inputs) == "sound"
    assert tuning.tune_on_pairs(method._replace(default="as sound"), inputs) == "as sound"
    assert seen == [45] * 8


@pytest.mark.parametrize("name", ["kcca", "opca"])
def test_a_kernel_that_would_not_fit_is_refused(name, monkeypatch):
    monkeypatch.setattr(numerics, "available_memory", lambda: 1_000)
    with pytest.raises(InputError, match="Use fewer pairs"):
        list(PAPER_METHODS[name].fit(evidence_of(60)[0], [PAPER_METHODS[name].default]))
