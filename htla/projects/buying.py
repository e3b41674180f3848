"""What a project should buy next, if anything. Its own prices and returns decide."""

from collections.abc import Iterator, Mapping
from itertools import compress
from typing import Any, NamedTuple

import pandas as pd

from htla.analysis.intervals import format_points
from htla.datasets.metrics import METRICS, NOUNS
from htla.errors import Message, Remedy
from htla.projects import batches
from htla.projects.recall_text import Status
from htla.projects.returns import LABELS, TRANSLATIONS
from htla.projects.state import ProjectState
from htla.settings import FIRST_SAMPLE, SAMPLE_SIZE
from htla.wording import listed, plural, rough_money

WORDS, DOCUMENTS, STOP = "words", "documents", "stop"
FIRST_PAIRS = 20  # Enough for a link between the languages.
WORDS_PER_PAIR = 5  # Single words that link them about as well as one chosen document.
# A kind of purchase has levelled off if its later half gained less than the first of these. With a
# small sample, its interval must also end below the second.
FLAT_GAIN, FLAT_HIGH, LARGE_SAMPLE = 0.01, 0.05, 200


class Advice(NamedTuple):
    action: str  # "words", "documents", "labels" or "stop".
    reason: str

    @property
    def buy(self) -> str | None:
        return {STOP: None, LABELS: LABELS}.get(self.action, TRANSLATIONS)


def next_purchase(state: ProjectState, status: Status) -> Advice:
    """The advice, for a status that has `Project.returns`'s fields too."""
    kind, reason = _choice(state, status, batch := batches.estimate(state))
    if kind == STOP:
        action, text = STOP, f"Stop buying: {reason}."
    elif kind == LABELS:
        action, text = _labels(state, reason)
    else:
        action, text = _translations(state, batch, reason)
    return Advice(action, Message(text, *(f" {each}" for each in _gains(state, status))))


def _choice(state: ProjectState, status: Status, batch: Mapping[str, float]) -> tuple[str, str]:
    """The kind of purchase, or `STOP`, and why."""
    gains = status["gains"]
    if not (possible := _possible(state, status, can_translate=bool(batch["cost"]))):
        is_spent = state.settings.budget is not None and (state.pool_size() or state.unlabelled)
        return STOP, "the budget is as good as spent" if is_spent else "nothing is left to buy"
    if TRANSLATIONS in possible and _should_link(state, batch):
        return TRANSLATIONS, "the first ones link the languages"
    if LABELS in possible and (need := _need_of_labels(state, status)):
        return LABELS, need
    if not (kinds := [kind for kind in possible if not _is_flat(status, kind)]):
        flat = listed(possible)
        return STOP, f"your latest {flat} gained under a point, so more are unlikely to pay"
    # What was never tried comes first, unless a batch costs more than half of all so far.
    is_cheap = {LABELS: True, TRANSLATIONS: 2 * batch["cost"] <= state.spent or len(kinds) == 1}
    if untried := [kind for kind in kinds if kind not in gains and is_cheap[kind]]:
        return untried[0], "nothing shows yet what more of these would gain"
    # The upper end, since a sample is too small to rule out a gain that is worth having.
    rates = {kind: gains[kind]["high"] / gains[kind]["money"] for kind in kinds if kind in gains}
    is_sure = gains[best := max(rates, key=rates.__getitem__)]["low"] > 0
    return best, "they still pay" if is_sure else "they may still pay, but that is unsure"


def _possible(state: ProjectState, status: Status, can_translate: bool) -> list[str]:
    """The kinds that can be bought. A few labels can do harm, so those are the last resort."""
    is_enough = status["sampled"] + state.usual_sample_size() >= FIRST_SAMPLE
    is_all_there_is = not (can_translate or state.translations)
    can_label = state.can_label and (is_enough or status["awaiting_label"] or is_all_there_is)
    return list(compress((TRANSLATIONS, LABELS), (can_translate, can_label)))


def _is_flat(status: Status, kind: str) -> bool:
    if not (gain := status["gains"].get(kind)):
        return False
    is_precise = gain["high"] < FLAT_HIGH or status["scored"] >= LARGE_SAMPLE
    return bool(gain["gain"] < FLAT_GAIN and is_precise)


def _should_link(state: ProjectState, batch: Mapping[str, float]) -> bool:
    """Whether a first link is lacking, and costs no more than a sample or the labels so far."""
    terms = len(state.translations) - state.document_pairs
    lacking = FIRST_PAIRS - state.document_pairs - terms / WORDS_PER_PAIR
    cost = lacking * batch["cost"] / (batch["documents"] + batch["terms"] / WORDS_PER_PAIR)
    labels = state.prices.cost(labels=max(SAMPLE_SIZE, len(state.labels)))
    return lacking > 0 and bool(cost <= labels or not state.can_label)


def _need_of_labels(state: ProjectState, status: Status) -> str:
    if status["awaiting_label"]:
        return "the sample is not finished"
    if state.unsampled:
        return "the sample has too few of the documents that came later, and the next takes them in"
    if status["sampled"] < FIRST_SAMPLE:
        return f"it takes at least {FIRST_SAMPLE} random ones to check the predictions"
    return ""


def _labels(state: ProjectState, reason: str) -> Advice:
    count = len(state.awaiting_label()) or min(state.usual_sample_size(), state.unlabelled)
    cost = f"{plural(count, 'label')} for {state.money(state.prices.cost(labels=count))}"
    return Advice(LABELS, Message(f"Buy {cost} next, with ", Remedy("sample"), f": {reason}."))


def _translations(state: ProjectState, batch: Mapping[str, float], reason: str) -> Advice:
    is_words = 2 * state.prices.cost(terms=batch["terms"]) >= batch["cost"]
    kind, cost = (
        "single words" if is_words else DOCUMENTS,
        rough_money(batch["cost"], state.prices.symbol),
    )
    text = f"Have a batch of {kind} translated next, for about {cost}: {reason}."
    return Advice(WORDS if is_words else DOCUMENTS, text)


def _gains(state: ProjectState, status: Status) -> Iterator[str]:
    """What the later half of each kind of purchase cost and gained."""
    for kind, each in status["gains"].items():
        gain, low, high = (format_points(each[name]) for name in ("gain", "low", "high"))
        yield (
            f"Your last {each['count']:,} {kind} cost {state.money(each['money'])}, and changed "
            f"the {NOUNS[status['measure']]} by {gain} points (95% interval {low} to {high})."
        )


def spending_summary(state: ProjectState) -> str:
    """The money so far, what is ordered, and what is left of any budget."""
    budget, spent = state.settings.budget, state.spent
    text = f"Spent: {state.money(spent)}"
    if budget is not None:
        over = ", and so over it" if spent > budget + 1e-9 else ""
        text += f" of a budget of {state.money(budget)}{over}"
    ordered = state.cost([*state.outstanding(), *state.awaiting_label()])
    return f"{text}. Still open: {state.money(ordered)}." if ordered else f"{text}."


def order_cost(state: ProjectState, places: list[int]) -> str:
    """What an open batch or sample will cost, and how that stands to the budget."""
    text = f"That will cost {state.money(state.cost(places))}"
    if state.settings.budget is None:
        return f"{text}."
    if (left := state.uncommitted()) < -1e-9:
        return f"{text}, and take you {state.money(-left)} over the budget."
    return f"{text}, and leave {state.money(max(left, 0))} of the budget."


def curve_table(state: ProjectState, status: Status) -> pd.DataFrame:
    """The curve as text, with 95% intervals in brackets."""

    def row(point: Mapping[str, Any]) -> tuple[Any, ...]:
        score = f"{point['score']:.0%} ({point['low']:.0%} to {point['high']:.0%})"
        return state.money(point["money"]), point[TRANSLATIONS], point[LABELS], score

    columns = ["spent", TRANSLATIONS, LABELS, METRICS[status["measure"]].lower()]
    return pd.DataFrame(map(row, status["curve"]), columns=columns)
