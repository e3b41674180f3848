"""Warnings about an experiment's records: fits that failed, and results that mislead."""

import pandas as pd

from htla.active.strategies import BASELINE, LABELS
from htla.analysis.curves import is_by_cost
from htla.analysis.routes import TRANSLATING, WORDS_FIRST, Routes
from htla.compute.splits import EMPTY_POOL, LABEL_POOL_SHARE
from htla.datasets.words.lexicons import ALIGNED
from htla.experiments.solvers import SOLVERS
from htla.models.methods import METHODS, USES_COMPLETION
from htla.settings import SimulatorConfig
from htla.wording import plural

SIMULATED = "Simulated data"
_CAVEATS = {  # By the field and the value of the records that they are about.
    ("simulated", True): SIMULATED,
    ("tuning", "hindsight"): "Best in hindsight",
    ("lexicon", ALIGNED): "Aligned words, which flatter",
}
_ALIGNED = (
    "The words are aligned from the pool's hidden translations, with no dictionary. That flatters "
    "buying words."
)
_FLAGS = {"zero": bool, "converged": bool}
_SSGD, _MORE_PASSES = SOLVERS["ssgd"], "Give it more passes."
_HINDSIGHT = (
    "Best in hindsight: each setting was picked by its accuracy on the target labels, "
    "which no user has."
)


def of_rounds(records: pd.DataFrame, rounds: int) -> list[str]:
    """The warnings for a run that was planned to have this many rounds."""
    if records.empty:
        return [EMPTY_POOL]
    messages, by_cost = [*_zero(records), *_unconverged(records)], is_by_cost(records)
    is_labelling = records["strategy"] == LABELS
    if labels := next(iter(records["labels"][~is_labelling]), 0):
        messages.append(
            f"Every strategy also has {plural(labels, 'target label')}, whose documents are not "
            "scored."
        )
    if is_labelling.any():
        messages.append(
            f"Labels are on sale for {LABEL_POOL_SHARE:.0%} of the target documents, so every "
            "strategy is scored on the others."
        )
    elif by_cost and (price := records["term_price"].iloc[0]) != 1:
        messages.append(f"A single word costs as much as {price:.3g} words of running text.")
    if _has(records, "lexicon", ALIGNED):
        messages.append(_ALIGNED)
    pool, documents = records["pool"], records["pairs"] - records["terms"]
    exhausted = records[(documents == pool) & (pool > 0) & (pool < records["k"] * rounds)]
    if not exhausted.empty:
        first = exhausted.iloc[0]
        messages.append(
            f"The pool is empty after round {first['round']}: "
            f"all {plural(first['pool'], 'document')} in it are translated, so "
            f"{'no more can be bought' if by_cost else 'the run ends there'}."
        )
    is_short = (records["strategy"] == "words") & (
        records["terms"] < records["k"] * records["round"]
    )
    if not (short := records[is_short]).empty:
        messages.append(f"The words on offer run out at {short['terms'].iloc[0]:,}.")
    return messages


def of_routes(routes: Routes) -> list[str]:
    records = routes.records
    messages = of_fits(records[records["strategy"] != TRANSLATING].astype(_FLAGS))
    if not (records["strategy"] == BASELINE).any():
        return [*messages, EMPTY_POOL]
    if not (records["strategy"] == WORDS_FIRST).any():
        messages.append("Words first is left out, for want of a dictionary to translate words.")
    return [*messages, *([_ALIGNED] if _has(records, "lexicon", ALIGNED) else [])]


def simulator_errors(controls: SimulatorConfig | None) -> str:
    """What the simulator gets wrong on purpose, for wherever its translations are read."""
    faults = {"content words": controls.noise, "letters": controls.scan_errors} if controls else {}
    wrong = " and ".join(f"{share:.0%} of the {unit}" for unit, share in faults.items() if share)
    return wrong and f"The simulated translator gets {wrong} wrong, on purpose."


def caveats_of(records: pd.DataFrame) -> list[str]:
    """The few words that no chart of these records should be seen without."""
    return [text for (field, value), text in _CAVEATS.items() if _has(records, field, value)]


def _has(records: pd.DataFrame, field: str, value: object) -> bool:
    return field in records and bool((records[field] == value).any())


def of_comparison(records: pd.DataFrame) -> list[str]:
    messages = [_HINDSIGHT] if _has(records, "tuning", "hindsight") else []
    completes = records["method"].isin(USES_COMPLETION)
    if failed := [METHODS[name].title for name in records["method"][~completes & records["zero"]]]:
        messages.append(
            f"{' and '.join(dict.fromkeys(failed))} found no shared space in "
            f"{plural(len(failed), 'fit')}, so those have no accuracy. Use more pairs."
        )
    return [*messages, *_zero(records[completes]), *_unconverged(records), *_unscored(records)]


def of_fits(records: pd.DataFrame) -> list[str]:
    return [*_zero(records), *_unconverged(records), *_unscored(records)]


def _zero(records: pd.DataFrame) -> list[str]:
    if (zero := records[records["zero"]]).empty:
        return []
    cause = erasing_cause(zero["mu"].any())
    if (zero["solver"] == "ssgd").all():  # Its first passes can leave F worse than at zero.
        others_solved = (records[~records["zero"]]["solver"] != "ssgd").any()
        cause = (
            f"{_SSGD} stopped too early. {_MORE_PASSES}"
            if others_solved
            else f"{cause} Or else {_SSGD} needs more passes."
        )
    return [
        f"The completion is zero in {len(zero):,} of {plural(len(records), 'fit')}, so those have "
        f"no accuracy. {cause}"
    ]


def erasing_cause(has_mu: bool) -> str:
    """Why a completion that was solved to the end is zero."""
    return f"{'γ or μ' if has_mu else 'γ'} is large enough to erase every word: lower it."


def _unconverged(records: pd.DataFrame) -> list[str]:
    unconverged = records[~(records["converged"] | records["zero"])]
    if unconverged.empty:
        return []
    ssgd = (unconverged["solver"] == "ssgd").any()
    advice = _MORE_PASSES if ssgd else "Very small γ, or large μ or λ, slows it down."
    return [
        f"{_SSGD if ssgd else 'The solver'} did not converge in {len(unconverged):,} of "
        f"{plural(len(records), 'fit')}, so their accuracy may be off. {advice}"
    ]


def _unscored(records: pd.DataFrame) -> list[str]:
    if records["accuracy"].notna().any() or records["zero"].all():
        return []
    return ["No target document has a label, so there is no accuracy to show."]
