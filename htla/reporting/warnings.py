"""What a reader must know before trusting a study's records."""

import pandas as pd

from htla.experiments.splits import EMPTY_POOL
from htla.io.records import counted
from htla.models.methods import METHODS, USES_COMPLETION

HINDSIGHT = (
    "Best in hindsight: each setting was picked by its accuracy on the target labels, "
    "which no user has."
)


def of_rounds(records: pd.DataFrame, rounds: int) -> list[str]:
    """For a run that was planned to have this many rounds."""
    if records.empty:
        return [EMPTY_POOL]
    found = [*_zero(records), *_stalled(records)]
    emptied = records[
        (records["pairs"] == records["pool"]) & (records["pool"] < records["k"] * rounds)
    ]
    if not emptied.empty:
        first = emptied.iloc[0]
        found.append(
            f"The pool is empty after round {first['round']}: "
            f"all {counted(first['pool'], 'document')} in it are translated, so the run ends there."
        )
    return found


def of_comparison(records: pd.DataFrame) -> list[str]:
    found = [HINDSIGHT] if (records["tuning"] == "hindsight").any() else []
    ours = records["method"].isin(USES_COMPLETION)
    if lost := records[~ours & records["zero"]]["method"].map(lambda n: METHODS[n].title).tolist():
        found.append(
            f"{' and '.join(dict.fromkeys(lost))} found no shared space in "
            f"{counted(len(lost), 'fit')}, so those have no accuracy. Use more pairs."
        )
    return [*found, *_zero(records[ours]), *_stalled(records), *_unscored(records)]


def of_sweep(records: pd.DataFrame) -> list[str]:
    return [*_zero(records), *_stalled(records), *_unscored(records)]


def _zero(records: pd.DataFrame) -> list[str]:
    if not (count := records["zero"].sum()):
        return []
    return [
        f"The completion is zero in {count:,} of {counted(len(records), 'fit')}, so those have no "
        "accuracy. γ or μ is large enough to erase every word: lower it."
    ]


def _stalled(records: pd.DataFrame) -> list[str]:
    stalled = records[~records["converged"]]
    if stalled.empty:
        return []
    if (stalled["solver"] == "ssgd").any():
        advice = "Give ssgd more passes."
    else:
        advice = "Very small γ, or large μ or λ, slows it down."
    return [
        f"The solver did not converge in {len(stalled):,} of {counted(len(records), 'fit')}, "
        f"so their accuracy may be off. {advice}"
    ]


def _unscored(records: pd.DataFrame) -> list[str]:
    if records["accuracy"].notna().any() or records["zero"].all():
        return []
    return ["No target document has a label, so there is no accuracy to show."]
