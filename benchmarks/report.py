"""How the benchmarks print: Markdown tables, and a verdict for each target."""

import math
from collections.abc import Callable

from htla.analysis.intervals import Estimate
from htla.reporting.summaries import format_points


def difference(found: Estimate) -> str:
    return _with_interval(found, format_points)


def level(found: Estimate) -> str:
    return _with_interval(found, lambda share: f"{100 * share:.1f}")


def _with_interval(found: Estimate, text: Callable[[float], str]) -> str:
    interval = "" if math.isnan(found.low) else f" ({text(found.low)} to {text(found.high)})"
    return text(found.mean) + interval


def table(title: str, header: list[str], rows: list[list[object]]) -> None:
    print(f"\n{title}\n")
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def verdicts(targets: dict[str, bool]) -> None:
    """Exits with status 1 if any target was missed."""
    print()
    for target, met in targets.items():
        print("met:   " if met else "MISSED:", target)
    raise SystemExit(not all(targets.values()))
