"""What a project should buy next, if anything. Its own prices and returns decide."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from htla.analysis.intervals import format_points
from htla.datasets.metrics import METRICS, NOUNS
from htla.errors import Message, Remedy
from htla.projects.recall_text import Status
from htla.projects.returns import LABELS, TRANSLATIONS
from htla.projects.state import ProjectState
from htla.settings import FIRST_SAMPLE, SAMPLE_SIZE
from htla.wording import counted, listed, plural

WORDS, DOCUMENTS, STOP = "words", "documents", "stop"
FIRST_PAIRS = 20  # Enough for a link between the languages.
WORDS_PER_PAIR = 5  # Single words that link them about as well as one chosen document.
# A kind of purchase has levelled off if its later half gained less, and cannot have gained more.
FLAT_GAIN, FLAT_HIGH = 0.01, 0.05


class Advice(NamedTuple):
    action: str  # "words", "documents", "labels" or "stop".
    reason: str

    @property
    def buy(self) -> str | None:
        return {STOP: None, LABELS: LABELS}.get(self.action, TRANSLATIONS)


def next_purchase(state: ProjectState, status: Status) -> Advice:
    """The advice, for a status that has `Project.outlook`'s fields too."""
    batch, gains = status["next_batch"], status["gains"]
    can_buy = {TRANSLATIONS: bool(batch["cost"]), LABELS: state.can_label}
    if not any(can_buy.values()):
        return Advice(STOP, _nothing_left(state))

    def buy(kind: str, reason: str) -> Advice:
        return _labels(state, reason) if kind == LABELS else _translations(state, batch, reason)

    if can_buy[TRANSLATIONS] and _should_link(state, batch):
        return buy(TRANSLATIONS, "the languages need a link")
    if can_buy[LABELS] and (need := _need_of_labels(state, status)):
        return buy(LABELS, need)
    kinds = [kind for kind in can_buy if can_buy[kind] and not _is_flat(gains.get(kind))]
    if not kinds:
        flat = listed(kind for kind in can_buy if can_buy[kind])
        reason = f"your latest {flat} gained under a point, so more are unlikely to pay"
        return Advice(STOP, f"Stop buying: {reason}. {gains_summary(state, status)}")
    # What was never tried comes first, unless it costs more than half of all so far.
    is_cheap = {LABELS: True, TRANSLATIONS: 2 * batch["cost"] <= state.spent or len(kinds) == 1}
    if untried := [kind for kind in kinds if kind not in gains and is_cheap[kind]]:
        advice = buy(untried[0], "your labels cannot tell yet what these gain")
    else:
        tried = [kind for kind in kinds if kind in gains]
        kind = max(tried, key=lambda each: gains[each]["high"] / max(gains[each]["money"], 1e-9))
        is_sure = gains[kind]["low"] > 0
        advice = buy(
            kind, "they still pay" if is_sure else "they may still pay, but that is unsure"
        )
    evidence = gains_summary(state, status)
    return advice._replace(reason=Message(advice.reason, f" {evidence}" if evidence else ""))


def _is_flat(gain: Mapping[str, float] | None) -> bool:
    return bool(gain and gain["gain"] < FLAT_GAIN and gain["high"] < FLAT_HIGH)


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
        return f"it takes at least {FIRST_SAMPLE} random ones to show what your money gains"
    return ""


def _labels(state: ProjectState, reason: str) -> Advice:
    count = len(state.awaiting_label()) or min(state.usual_sample_size(), state.unlabelled)
    cost = f"{plural(count, 'label')} for {state.money(state.prices.cost(labels=count))}"
    return Advice(LABELS, Message(f"Buy {cost} next, with ", Remedy("sample"), f": {reason}."))


def _translations(state: ProjectState, batch: Mapping[str, float], reason: str) -> Advice:
    items = counted({"single word": batch["terms"], "document": batch["documents"]})
    is_words = batch["terms"] > 0 and 2 * state.prices.cost(terms=batch["terms"]) >= batch["cost"]
    text = f"Have {items} translated next, for {state.money(batch['cost'])}: {reason}."
    return Advice(WORDS if is_words else DOCUMENTS, text)


def _nothing_left(state: ProjectState) -> str:
    if state.settings.budget is not None and (state.pool_size() or state.unlabelled):
        return "Stop buying: what is left of the budget pays for nothing more."
    return "Stop buying: there is nothing left to buy."


def gains_summary(state: ProjectState, status: Status) -> str:
    """What the later half of each kind of purchase cost and gained."""
    return " ".join(
        f"Your last {each['count']:,} {kind} cost {state.money(each['money'])}, and changed the "
        f"{NOUNS[status['measure']]} by {format_points(each['gain'])} points (95% interval "
        f"{format_points(each['low'])} to {format_points(each['high'])})."
        for kind, each in status["gains"].items()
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
