"""How the benchmarks report: Markdown tables of means with intervals, and recorded savings."""

import math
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
    mean, low, high = (100 * bound for bound in estimate(changes)[:3])
    return f"{mean:+.1f} ({low:+.1f} to {high:+.1f})" if high - low > 1e-7 else f"{mean:+.1f}"


def multiple(value: float, low: float = math.nan, high: float = math.nan) -> str:
    upper = f"{high:.1f}" if math.isfinite(high) else "beyond the pool"
    return f"{value:.1f}×" if math.isnan(low) else f"{value:.1f}× ({low:.1f} to {upper})"


def geometric(ratios: Sequence[float]) -> str:
    return multiple(*geometric_mean(ratios)[:3])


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
