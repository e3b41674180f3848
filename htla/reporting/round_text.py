"""The sentences about a run's curves: where they stand in each round, and what they save."""

from collections import defaultdict
from typing import NamedTuple

from htla.active.strategies import BASELINE, leading_first, title_of
from htla.analysis.across_tasks import across_tasks
from htla.analysis.curves import Curves, Saving, carried_forward
from htla.analysis.intervals import Interval, accuracies_of, format_points
from htla.settings import DMMC
from htla.wording import sentence

ACHIEVES = {"accuracy": "is {} accurate", "macro_f1": "has a macro-F1 of {}"}
_COMPARES = {
    "accuracy": ("points more accurate than", "points less accurate than", "as accurate as"),
    "macro_f1": ("points of macro-F1 above", "points of macro-F1 below", "level with"),
}


class Reading(NamedTuple):
    """What the curves say up to one round."""

    headline: str
    uncertainty: str
    levels: str  # Where each curve stands in that round.


Ends = dict[str, tuple[str, Interval]]  # By strategy, what it has paid and its accuracy.


def ends_by_round(curves: Curves) -> dict[int, Ends]:
    """Where each curve stands in each round. By cost, one may have ended before it."""
    points: dict[int, Ends] = defaultdict(dict)
    columns = (curves.means[field] for field in ("round", "strategy", curves.amount))
    for round_, name, paid, accuracy in zip(*columns, accuracies_of(curves.means), strict=True):
        points[round_][name] = curves.with_labels(paid), accuracy
    latest: Ends = {}
    ends = {round_: (latest := latest | points[round_]) for round_ in sorted(points)}
    return {round_: each for round_, each in ends.items() if round_ > 0}


def readings(curves: Curves, last: int = 0) -> dict[int, Reading]:
    """The reading in each round, from the first that has an accuracy up to the `last`."""
    names, result = leading_first(set(curves.means["strategy"])), {}
    gains = curves.mean_gains(names[0]) if BASELINE in names[1:] else {}
    for round_, unordered in ends_by_round(curves).items():
        ends = {name: unordered[name] for name in names if name in unordered}
        (lead, (paid, accuracy)), gain = next(iter(ends.items())), gains.get(round_)
        if lead == names[0] and gain and gain.seeds:
            headline = f"Up to {paid}, {title_of(lead)} is on average {_compared(gain, curves)}."
            rounds = "gain in round 1" if round_ == 1 else f"mean gain in rounds 1 to {round_}"
            seeds = f", over {gain.seeds} seeds" if gain.seeds > 1 else ""
            doubt = f"That is the {rounds}{seeds} ({gain.doubt})"
        else:
            achieves = ACHIEVES[curves.metric].format(f"{accuracy.value:.1%}")
            headline, doubt = f"With {paid}, {title_of(lead)} {achieves}.", accuracy.doubt
        result[round_] = Reading(headline, sentence(doubt), _levels(ends))
    return carried_forward(result, last or curves.last_round)


def _compared(gain: Interval, curves: Curves) -> str:
    above, below, level = _COMPARES[curves.metric]
    size = format_points(abs(gain.value)).removeprefix("+")
    random = "Random at the same cost" if curves.by_cost else "Random"
    if not float(size):
        return f"{level} {random}"
    noise = ", which could be chance" if gain.seeds > 1 and gain.within_noise else ""
    return f"{size} {above if gain.value > 0 else below} {random}{noise}"


def _levels(ends: Ends) -> str:
    if len(amounts := {paid for paid, _ in ends.values()}) == 1:
        levels = (f"{title_of(name)} {accuracy}" for name, (_, accuracy) in ends.items())
        return f"With {amounts.pop()}: {', '.join(levels)}."
    levels = (f"{title_of(name)} {accuracy} for {paid}" for name, (paid, accuracy) in ends.items())
    return f"{', '.join(levels)}."


def change_summaries(before: Curves, after: Curves, by_cost: bool = False) -> dict[int, str]:
    """By round, what a change of setting did to the leading strategy and to the last.

    They compare at equal amounts on the chart's axis, which is the cost if that is asked for.
    """
    names, field = leading_first(after.tables), after.axis(by_cost)
    effects: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in dict.fromkeys(names[:1] + names[-1:]):
        for round_, (gain, _, amount) in after.changes_from(before, name, field).items():
            effects[round_][after.paid(amount, field)].append(f"{title_of(name)} {gain.against()}")
    opening = "With" if field == "pairs" else "At a cost of"
    return {
        round_: " ".join(f"{opening} {paid}: {', and '.join(each)}." for paid, each in at.items())
        for round_, at in effects.items()
    }


def refined_summary(paper: Curves, refined: Curves, strategy: str, round_: int) -> str:
    """The refined model against the paper's for the same amount, or "" if nothing shows it."""
    if not (change := refined.changes_from(paper, strategy, paper.amount).get(round_)):
        return ""
    achieves = ACHIEVES[refined.metric].format(f"{change.accuracy:.1%}")
    paid = paper.with_labels(change.amount)
    return f"With the same {paid}, our refined one {achieves}: {change.gain.against()}."


def saving_summary(curves: Curves, saving: Saving) -> str:
    """How many translations or words, or how much money, random needs to match a strategy."""
    name, multiple, _, spent, _ = saving
    needed = multiple.bounded(curves.with_labels(multiple.capped[0] * spent))
    own = f"{title_of(name)} with {curves.with_labels(spent)}"
    return f"Random needs {needed} to match {own}: {multiple} ({multiple.doubt})."


def summary(curves: Curves, *, with_saving: bool) -> list[str]:
    """The last round's reading, and the leading strategy's saving there."""
    if not (reading := readings(curves).get(curves.last_round)):
        return []
    if not (
        with_saving and (saving := next(iter(curves.savings(curves.last_round).values()), None))
    ):
        return [" ".join(reading)]
    across = across_tasks_summary(curves, saving.strategy, saving.noun)
    return [" ".join(reading), saving_summary(curves, saving), across]


def across_tasks_summary(curves: Curves, strategy: str, noun: str) -> str:
    """The benchmarks' saving, which goes beside every one task's."""
    if not (across := across_tasks(curves.records, strategy, noun)):
        return "One task's saving swings, and we have not measured this strategy's across tasks."
    saving, model, term_price, goal = across
    price = f", at {term_price:g} words for a single one" if term_price != 1 else ""
    return (
        f"One task's saving swings. Across {saving.seeds} real tasks it was {saving} "
        f"({saving.doubt}), with {model_name(model)} {goal}{price}."
    )


def model_name(model: str) -> str:
    return "the paper's model" if model == DMMC else "our refined model"
