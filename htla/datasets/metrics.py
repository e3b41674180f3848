"""The measures of a round's predictions."""

import numpy as np

from htla.numerics import Labels

METRICS = {"accuracy": "Accuracy", "macro_f1": "Macro-F1"}


def measure(truth: Labels, predictions: Labels) -> dict[str, float]:
    """Each of `METRICS`. scikit-learn's checks of its input would add a fifth to a round."""
    classes, codes = np.unique(np.append(truth, predictions), return_inverse=True)
    true, predicted = codes.reshape(2, -1)
    hits = np.bincount(true[true == predicted], minlength=len(classes))
    macro_f1 = np.mean(2 * hits / np.bincount(codes))
    return {"accuracy": float(hits.sum() / len(truth)), "macro_f1": float(macro_f1)}
