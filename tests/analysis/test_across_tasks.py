"""The savings across tasks that the pages quote."""

import pandas as pd
import pytest

from htla.analysis import across_tasks
from htla.analysis.curves import Curves
from htla.reporting import round_text
from tests.support.samples import ROOT, made_up_rounds


@pytest.mark.parametrize(
    ("strategy", "unit", "setting", "where"),
    [
        ("design", "translation", ("refined", 1), "The geometric mean is **{}×** ({} to {}"),
        ("design", "translation", ("dmmc", 1), "| `design` | `dmmc` | {}× ({} to {})"),
        ("mmd", "translation", ("dmmc", 1), "| `mmd` | `dmmc` | {}× ({} to {})"),
        ("mixed", "word", ("refined", 1), "the interval of {}× is **{} to"),
    ],
)
def test_the_pages_and_the_manual_quote_the_same_saving_across_tasks(
    strategy, unit, setting, where
):
    records = pd.DataFrame([setting], columns=["model", "term_price"])
    saving = across_tasks.across_tasks(records, strategy, unit).saving
    manual = (ROOT / "docs/results.md").read_text(encoding="utf-8")
    assert where.format(*(f"{figure:.1f}" for figure in saving[:3])) in manual


def test_the_saving_across_tasks_names_the_nearest_setting_that_was_measured():
    def summary(strategy):
        curves = Curves(made_up_rounds().assign(model="dmmc", term_price=4.0))
        return round_text.across_tasks_summary(curves, strategy, "word")

    assert "refined model to match 40 random documents, at 3 words for a" in summary("mixed")
    assert "not measured" in summary("coreset")
