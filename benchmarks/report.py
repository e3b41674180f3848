"""How the benchmarks report: Markdown tables, a verdict for each target, and recorded savings."""

import math
from collections.abc import Callable, Sequence

import pandas as pd

from htla.analysis import across_tasks
from htla.analysis.intervals import Estimate, geometric_mean
from htla.reporting.summaries import format_points


def difference(estimate: Estimate) -> str:
    return _with_interval(estimate, format_points)


def level(estimate: Estimate) -> str:
    return _with_interval(estimate, lambda share: f"{100 * share:.1f}")


def geometric(ratios: Sequence[float]) -> str:
    mean, low, high, _ = geometric_mean(ratios)
    return f"{mean:.1f}× ({low:.1f} to {high:.1f})"


def _with_interval(estimate: Estimate, text: Callable[[float], str]) -> str:
    interval = (
        "" if math.isnan(estimate.low) else f" ({text(estimate.low)} to {text(estimate.high)})"
    )
    return text(estimate.mean) + interval


def table(title: str, header: list[str], rows: list[list[object]]) -> None:
    print(f"\n{title}\n")
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def record(savings: pd.DataFrame) -> None:
    """Replace these strategies' savings in the file that the pages quote."""
    recorded = pd.read_csv(across_tasks.FILE)
    others = recorded[~recorded["strategy"].isin(savings["strategy"])]
    rows = pd.concat([others, savings]).sort_values(list(recorded.columns))
    rows.to_csv(across_tasks.FILE, index=False, float_format="%.4g")


def verdicts(targets: dict[str, bool]) -> None:
    """Exits with status 1 if any target was missed."""
    print()
    for target, met in targets.items():
        print("met:   " if met else "MISSED:", target)
    raise SystemExit(not all(targets.values()))
