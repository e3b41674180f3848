"""Sentences that give a verdict or name a cause."""

import numpy as np
import pandas as pd
import pytest

from htla.reporting import warnings, weighting_text


def weighting_records(field, means, noise=0.01):
    """`means` has each method's accuracy at each value of the field."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {"train": 2, "method": name, "seed": seed, field: x, "accuracy": y + noise * rng.normal()}
        for name, curve in means.items()
        for x, y in curve.items()
        for seed in range(10)
    )


@pytest.mark.parametrize(
    ("kernel", "verdict"),
    [
        (0.8, "Yes. With 8 documents a class, the kernel g beats TF-IDF."),
        (0.6, "No."),
        (0.7, "Too"),
    ],
)
def test_a_learned_g_is_judged_in_its_chosen_form_at_the_most_examples(kernel, verdict):
    means = {"linear": {2: 0.9, 8: 0.9}, "kernel": {2: 0.9, 8: kernel}, "rocchio": {2: 0.5, 8: 0.7}}
    records = weighting_records("train", means)
    assert weighting_text.accuracy_verdict(records, "kernel").startswith(verdict)
    assert weighting_text.accuracy_verdict(records.query("seed == 0"), "kernel").startswith("Too")


@pytest.mark.parametrize(
    ("strong", "noise", "verdict"),
    [(0.5, 0.01, "Yes. A very strong one lowers"), (0.7, 0.001, "No."), (0.7, 0.05, "Too close")],
)
def test_regularisation_does_not_matter_only_if_its_interval_is_narrow(strong, noise, verdict):
    records = weighting_records("penalty", {"kernel": {0: 0.7, 1: 0.7, 2: 0.7, 3: strong}}, noise)
    assert weighting_text.penalty_verdict(records, "kernel").startswith(verdict)


@pytest.mark.parametrize(
    ("fits", "mu", "cause"),
    [
        ({"factored": False, "ssgd": True}, 0, "(paper) stopped too early. Give it more passes."),
        ({"factored": True, "ssgd": True}, 0, "γ is large enough to erase every word: lower it."),
        ({"factored": True}, 0.1, "γ or μ is large enough to erase every word: lower it."),
        ({"ssgd": True}, 0, "lower it. Or else SSGD (paper) needs more passes."),
    ],
)  # fmt: skip
def test_a_zero_completion_is_blamed_on_its_cause(fits, mu, cause):
    records = pd.DataFrame({"solver": fits.keys(), "zero": fits.values(), "mu": mu})
    records = records.assign(converged=records["solver"] == "factored", accuracy=0.5)
    (message,) = warnings.of_fits(records)
    assert message.endswith(cause)
