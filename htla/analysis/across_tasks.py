"""The savings that the benchmarks measured on real corpora, to put beside one task's.

`benchmarks.savings` and `benchmarks.words` write the file, with a row for each task and setting.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from htla.analysis.intervals import Interval, geometric_mean

FILE = Path(__file__).with_suffix(".csv")


class AcrossTasks(NamedTuple):
    """A strategy's saving over the reporting tasks, and the setting in which it was measured."""

    saving: Interval  # Its interval is over tasks, which it counts as its seeds.
    model: str
    term_price: float
    goal: str  # Such as "at 60 translations".


def across_tasks(records: pd.DataFrame, strategy: str, unit: str) -> AcrossTasks | None:
    """The strategy's saving in the setting nearest to these records'. None if it has none."""
    return _nearest(strategy, unit, *records[["model", "term_price"]].iloc[0])


@cache
def _nearest(strategy: str, unit: str, model: str, term_price: float) -> AcrossTasks | None:
    rows = pd.read_csv(FILE)
    rows = rows[(rows["strategy"] == strategy) & (rows["unit"] == unit)]
    settings = [
        AcrossTasks(geometric_mean(savings), *setting)
        for setting, savings in rows.groupby(["model", "term_price", "goal"])["saving"]
    ]
    return min(
        settings,
        key=lambda each: (each.model != model, abs(np.log(each.term_price / term_price))),
        default=None,
    )
