"""How the benchmarks report: Markdown tables of means with intervals, and recorded savings."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from benchmarks.support.scale import Scale
from htla.analysis import across_tasks
from htla.analysis.intervals import estimate, geometric_mean


def percent(shares: Sequence[float] | float) -> str:
    return f"{100 * np.mean(shares):.1f}"


def difference(changes: Sequence[float]) -> str:
    """The mean change of an accuracy, in points, with Student's interval."""
    return estimate(changes).cell()


def geometric(ratios: Sequence[float]) -> str:
    return geometric_mean(ratios).cell()


def table(title: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def record(scale: Scale, savings: pd.DataFrame) -> None:
    """Replace these strategies' savings in the file that the pages quote."""
    recorded = pd.read_csv(across_tasks.FILE)
    others = recorded[~recorded["strategy"].isin(savings["strategy"])]
    rows = pd.concat([others, savings[recorded.columns]]).sort_values(list(recorded.columns))
    rows.to_csv(scale.output(across_tasks.FILE), index=False, float_format="%.4g")
