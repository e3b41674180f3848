"""A project's status in words: its score, what it assumes, and what to buy next.

The figures are those of `benchmarks/signals.py` and `benchmarks/labels.py`, which also check
that they are still right.
"""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from htla.datasets.classes import NO_CLASS, classes_in, members
from htla.datasets.labels import shortened
from htla.errors import Message, Remedy
from htla.features.words import WORD_PREFIX
from htla.models.calibration import MIN_LABELS
from htla.models.shares import resolve_shares
from htla.projects import recall_text
from htla.projects.held_out import REVIEW_SHARES
from htla.projects.log import Kind
from htla.projects.predictions import UNCHECKED, basis
from htla.projects.recall_text import Status
from htla.projects.signals import MIN_PAIRS
from htla.projects.state import ProjectState
from htla.projects.tables import Table, status_counts
from htla.settings import FIRST_SAMPLE, SAMPLE_SIZE
from htla.wording import first_few, plural

EMPTY_POOL = "The pool is empty: nothing is left to translate."
GLOSSARY_HELP = (
    "The examples are not to be translated. Give several translations of a word with semicolons, "
    "or leave it blank if it has none."
)
CHANGED_THRESHOLD = 0.15  # The share of changed labels from which more pairs tend to pay.
GAIN_ABOVE, GAIN_BELOW, GAIN_SPREAD = 3.0, 1.8, 2.0  # In points, from twice the pairs.
AGREEMENT_BIAS, AGREEMENT_ERROR = 13.8, 9.2  # Agreement minus accuracy, in points.
CORRELATION = 0.38
FEW_PAIRS, ENOUGH_PAIRS = 20, 60
# With a labelled sample, the points from 40 more pairs, and from 100 more labels.
GAINS_WITH_FEW_PAIRS, GAINS_WITH_ENOUGH_PAIRS = (2.4, 3.5), (0.8, 2.4)
WORDS_PER_PAIR = 5  # Single words that link the languages about as well as one chosen document.


class Advice(NamedTuple):
    buy: str | None  # "labels" or "translations".
    reason: str


def counts_summary(state: ProjectState) -> str:
    status = status_counts(state)
    bought = plural(status["bought"], "pair")
    if terms := len(state.bought.keys() & state.terms.keys()):
        bought += f" ({plural(terms, 'single word')} among them)"
    bought += f", {plural(status['words'], 'word')}"
    if status["cost"] != status["words"]:
        bought += f", which cost as much as {status['cost']:,.0f}"
    given = sum(first.kind == Kind.GIVEN for first, *_ in state.labels.values())
    if status["labels"] > given:
        bought += f", {plural(status['labels'] - given, 'label')}"
    counts = {"pair": status["pairs"] - status["bought"], "target label": given}
    if owned := " and ".join(plural(count, noun) for noun, count in counts.items() if count):
        bought += f". Owned: {owned}"
    n_open = len(state.terms.keys() & state.outstanding())
    open_words = f", with {plural(n_open, 'single word')}" if n_open else ""
    return (
        f"Bought: {bought}. Left to translate: {status['pool']:,}, of which "
        f"{status['outstanding'] - n_open:,} are in the open batch{open_words}. "
        f"Skipped: {status['skipped']:,}. There are {status['labelled']:,} labelled "
        f"and {status['target']:,} target documents."
    )


def batch_summary(batch: Table) -> str:
    if not batch.rows:
        return EMPTY_POOL
    frame = batch.frame()
    if "example" not in frame:
        words = plural(frame["words"].sum(), "word")
        return f"To translate: {plural(len(frame), 'document')}, {words}."
    documents = frame["words"][~frame["id"].str.startswith(WORD_PREFIX)]
    rest = f" and {plural(len(documents), 'document')} of {plural(documents.sum(), 'word')}"
    terms = plural(len(frame) - len(documents), "single word")
    return f"To translate: {terms}{rest if len(documents) else ''}."


def sample_summary(sample: Table) -> str:
    if not sample.rows:
        return "No document awaits a label."
    each = f" Give each all of its classes, or {NO_CLASS}." if sample.several else ""
    return (
        f"To label: {plural(len(sample.rows), 'document')}, drawn at random. Label them all, "
        f"since leaving out the hard ones would flatter the score.{each}"
    )


def review_summary(predictions: pd.DataFrame) -> str:
    """How many of a `prediction_table` are flagged, and how far its probabilities hold."""
    flagged, bases = predictions["review"], predictions["basis"].value_counts()
    if unchecked := bases.get(UNCHECKED):
        return Message(
            f"Unchecked, and so with no probability: {unchecked:,} of {len(flagged):,}. It takes "
            f"{MIN_LABELS} random labels of such documents to tell which are right: use ",
            Remedy("sample"),
            ".",
        )
    text = (
        f"To review: {flagged.sum():,} of {len(flagged):,}, with the highest risk of a missed or "
        "wrong class, or with nothing in common with what was learnt."
    )
    if "rough" in bases:
        return (
            f"{text} The probabilities rest on your class shares, until a sample calibrates them."
        )
    if "calibrated" in bases:
        return f"{text} The probabilities are calibrated on your sample."
    return text


def _assumption(state: ProjectState) -> str:
    """What is assumed of the class shares and how to check it; nothing if they are known."""
    if basis(state) != UNCHECKED or len(state.labels) == len(state.targets):
        return ""
    labels = np.array([state.rows[i].label for i in state.sources])
    shares = resolve_shares((), labels, state.several)
    names = classes_in(labels, state.several)
    still = "still largely " if state.labels else ""
    table = " If your target file's labels are a random sample, say so with "
    has_given = any(state.rows[i].label for i in state.targets)
    is_asked = has_given and state.settings.table_labels == "learn"
    return Message(
        f"htla {still}assumes that the target documents have the classes in the source's shares: "
        f"{format_percentages(dict(zip(names, shares, strict=True)))}. To check, label a "
        "random sample with ",
        Remedy("sample"),
        ", or give the shares with ",
        Remedy("class_shares"),
        ".",
        Message(table, Remedy("table_labels", "sample"), ".") if is_asked else "",
    )


def format_percentages(shares: Mapping[str, float]) -> str:
    ranked = sorted(shares.items(), key=lambda entry: -entry[1])
    return first_few([f"{shortened(name)} {share:.0%}" for name, share in ranked], 7)


def accuracy_title(status: Status) -> str:
    return "Every class right" if status["several_labels"] else "Accuracy"


def score_summary(status: Status) -> str:
    name = accuracy_title(status)
    accuracy = (
        f"{name}: {status['accuracy']:.1%} (95% interval {status['accuracy_low']:.1%} to "
        f"{status['accuracy_high']:.1%})."
    )
    macro_f1 = (
        f"Macro-F1: {status['macro_f1']:.1%} (95% interval {status['macro_f1_low']:.1%} to "
        f"{status['macro_f1_high']:.1%})."
    )
    figures = f"{macro_f1} Guessing each class as often: {status['guessing_f1']:.1%}. {accuracy}"
    if status["measure"] == "accuracy":
        commonest = f"Always giving the commonest class: {status['majority']:.1%}."
        figures = f"{accuracy} {commonest} {macro_f1}"
    return f"{figures} {score_origin(status)} {review_gain(status)}"


def score_origin(status: Status) -> str:
    unseen = "each by a fit that never saw it"
    typical = "count as far as they are typical"
    how = f"which {typical}" if status["table_labels"] == "score" else f"{unseen}. They {typical}"
    counts = {
        f"of the random sample, {unseen}": status["sampled"],
        f"from your table, {how}": status["scored"] - status["sampled"],
    }
    origins = (f"{plural(count, 'label')} {origin}" for origin, count in counts.items() if count)
    return f"Scored on {', and '.join(origins)}."


def review_gain(status: Status) -> str:
    share, accuracy = REVIEW_SHARES[4], status["reviewed_accuracy"][4]
    if status["several_labels"] and (found := status["reviewed_misses"]):
        return f"Reviewing the riskiest {share:.0%} would find {found[4]:.0%} of the missed labels."
    return f"Correcting the riskiest {share:.0%} would make the accuracy {accuracy:.0%}."


def shares_summary(status: Status) -> str:
    if not (
        status["shares"] and (status["class_shares"] or (status["scored"] and status["labels"]))
    ):
        return ""
    origin = "estimated from the sample" if status["sampled"] else "as far as your labels show them"
    origin = "as you gave them" if status["class_shares"] else origin
    return f"Class shares, {origin}: {format_percentages(status['shares'])}."


def prediction_warnings(state: ProjectState, score: Status) -> list[str]:
    """Why not to act on the predictions yet."""
    messages = []
    if score["scored"] and not score["beats_majority"]:
        rival, unit = "always giving the commonest class", ""
        own, other = score["accuracy"], score["majority"]
        if score["measure"] == "macro_f1":
            rival, unit = "guessing", "a macro-F1 of "
            own, other = score["macro_f1"], score["guessing_f1"]
        verdict = "no better" if own <= other else "not clearly better"
        messages.append(
            f"The model is {verdict} than {rival}: {unit}{own:.1%} against {other:.1%}."
        )
    messages += recall_text.doubts(score)
    if state.test_labels:
        only = "The labels in your table only score, so the model's stand in their place."
        messages.append(Message(only, " Keep them with ", Remedy("table_labels", "learn"), "."))
    return [*messages, *filter(None, [_assumption(state)])]


def warnings(state: ProjectState, status: Status) -> list[str]:
    """Why the labels or their score may not be what they seem."""
    messages = []
    if status["converged"] is False:
        messages.append("The solver did not converge, so the figures may be off.")
    if status["sampled"] and status["awaiting_label"]:
        messages.append(
            f"The sample lacks {plural(status['awaiting_label'], 'label')}. If those documents "
            "are the hard ones, the score is too high."
        )
    if status["class_shares"] and (name := _contradicted_class(state, status["shares"] or {})):
        messages.append(f"The sample contradicts the share that you gave for {name!r}.")
    return [*prediction_warnings(state, status), *messages]


def _contradicted_class(state: ProjectState, shares: Mapping[str, float]) -> str | None:
    labels, sample, _ = state.target_labels
    counts = Counter(name for row in sample for name in members(labels[row], state.several))
    p = {c: binomtest(counts[c], len(sample), s).pvalue for c, s in shares.items() if sample}
    worst = min(p, key=p.__getitem__, default=None)
    return worst if worst and p[worst] * len(p) < 0.01 else None


def _can_label(state: ProjectState) -> bool:
    return any(not (state.current(i) or i in state.withheld) for i in state.targets)


def first_sample(state: ProjectState) -> str:
    """The request for a small sample, while there is none."""
    if state.drawn or not _can_label(state):
        return ""
    return Message(
        f"Beside the first batch, have {FIRST_SAMPLE} random documents labelled, with ",
        Remedy("sample", f"{FIRST_SAMPLE}"),
        ": until then, nothing tells which predictions are right.",
    )


def next_purchase(state: ProjectState, status: Status) -> Advice:
    can_label = _can_label(state)
    pairs = state.document_pairs + status["terms"] / WORDS_PER_PAIR
    if pairs < FEW_PAIRS and (status["pool"] or state.settings.buys_words):
        words = f", or {FEW_PAIRS * WORDS_PER_PAIR} single words,"
        start = f"{FEW_PAIRS} pairs{words if state.settings.buys_words else ''}"
        reason = f"the languages need a link, and {start} are a good start"
        also = Message(" ", request) if (request := first_sample(state)) else ""
        return Advice("translations", Message(f"Buy translations next: {reason}.", also))
    if can_label and (reason := _need_of_labels(state, status)):
        return Advice("labels", Message("Buy labels next, with ", Remedy("sample"), f": {reason}."))
    is_few = pairs < ENOUGH_PAIRS
    by_pairs, by_labels = GAINS_WITH_FEW_PAIRS if is_few else GAINS_WITH_ENOUGH_PAIRS
    evidence = (
        f"On our benchmarks, from {FEW_PAIRS if is_few else ENOUGH_PAIRS} pairs and "
        f"{SAMPLE_SIZE} labels, 40 more pairs added {by_pairs:.1f} points of accuracy, and "
        f"{SAMPLE_SIZE} more labels {by_labels:.1f}."
    )
    if can_label:
        reason = "they cost less than translations, and narrow the interval too"
        evidence = "" if state.several else f" {evidence}"
        return Advice("labels", f"To do better, buy labels next: {reason}.{evidence}")
    if status["pool"]:
        reason = "no document is left to label, and only new ones would gain"
        return Advice("translations", f"To do better, buy translations: {reason}.")
    return Advice(None, "There is nothing left to buy.")


def _need_of_labels(state: ProjectState, status: Status) -> str:
    if status["awaiting_label"]:
        return "the sample is not finished"
    if not status["sampled"]:
        score = "" if status["scored"] else "give a score, "
        return f"{SAMPLE_SIZE} of them {score}show the class shares and calibrate the probabilities"
    if state.unsampled:
        return "the sample has too few of the documents that came later, and the next takes them in"
    if status["sampled"] < SAMPLE_SIZE:
        return f"with fewer than {SAMPLE_SIZE}, the score and the class shares are loose"
    return ""


def more_may_help(status: Status) -> bool | None:
    return None if status["changed"] is None else bool(status["changed"] >= CHANGED_THRESHOLD)


def signal_summaries(status: Status) -> list[str]:
    """What the label-free signals say, unless there is a real score."""
    if status["scored"] or status["several_labels"] or status["recall"]:
        return []
    if (likely := more_may_help(status)) is None:
        if status["pairs"] - status["terms"] >= MIN_PAIRS:
            return ["The completion is zero: γ or μ erases every word."]
        pairs = "translated documents" if status["terms"] else "pairs"
        return [f"It takes {MIN_PAIRS} {pairs} to judge whether more would help."]
    verdict = "are likely to help" if likely else "are likely to add little"
    side, gain = ("over", GAIN_ABOVE) if likely else ("under", GAIN_BELOW)
    return [
        f"More pairs {verdict}: the later half of yours changed {status['changed']:.0%} of the "
        f"labels. On our benchmarks, with {side} {CHANGED_THRESHOLD:.0%} changed, "
        f"twice the pairs added {gain:.1f} points of accuracy on average, give or take "
        f"{GAIN_SPREAD:.0f} in any one case.",
        f"Agreement: {status['agreement']:.0%} of {status['held_out']:,} held-out translations get "
        f"their source's label. That is not the accuracy. On our benchmarks it ran "
        f"{AGREEMENT_BIAS:.0f} points above the accuracy, give or take {AGREEMENT_ERROR:.0f} "
        f"(correlation {CORRELATION:.2f}). "
        "It did not rise with the accuracy from batch to batch, so do not read it as progress.",
    ]


def status_summaries(state: ProjectState, status: Status) -> list[str]:
    """All of the above, a paragraph each."""
    cautions = (Message("Warning: ", message) for message in warnings(state, status))
    score = status["scored"] and score_summary(status)
    cost = recall_text.cost_summary(status, status["target"])
    paragraphs = score, cost, *cautions, shares_summary(status)
    return [
        *filter(None, paragraphs),
        next_purchase(state, status).reason,
        *signal_summaries(status),
    ]
