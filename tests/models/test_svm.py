import numpy as np
import pytest
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from htla.models.svm import LatentSVM


@pytest.mark.parametrize("classes", ["ba", "cab"])
def test_scores_and_predictions_are_scikit_learns(classes):
    rng = np.random.default_rng(0)
    latent, labels = rng.normal(size=(80, 5)), rng.choice([*classes, ""], 50)
    latent[[3, 70]] = 0
    rows, known = normalize(latent), labels != ""
    reference = LinearSVC(dual=False, tol=1e-12).fit(rows[:50][known], labels[known])
    svm = LatentSVM.fit(latent, labels)
    scores = reference.decision_function(rows)
    scores = scores if scores.ndim > 1 else np.outer(scores, [-0.5, 0.5])
    np.testing.assert_allclose(svm.scores(latent), scores, atol=1e-6)
    np.testing.assert_array_equal(svm.predict_targets(), reference.predict(rows[50:]))
