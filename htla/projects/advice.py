"""A project's status in words: what it holds, its score, and what that assumes."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from htla.datasets.classes import NO_CLASS, classes_in, members
from htla.datasets.labels import shortened
from htla.datasets.words import gatitos
from htla.errors import Message, Remedy
from htla.models.calibration import MIN_LABELS
from htla.models.shares import resolve_shares
from htla.projects import buying, recall_text
from htla.projects.held_out import REVIEW_SHARES
from htla.projects.log import Kind
from htla.projects.predictions import UNCHECKED, basis
from htla.projects.recall_text import Status
from htla.projects.returns import TRANSLATIONS
from htla.projects.signals import MIN_PAIRS
from htla.projects.state import ProjectState
from htla.projects.tables import Table, status_counts
from htla.settings import FIRST_SAMPLE
from htla.wording import counted, first_few, plural

EMPTY_POOL = "The pool is empty: nothing is left to translate."
NO_MONEY = "What is left of the budget pays for none. Raise it, or ask for a number."
GLOSSARY_HELP = (
    "The examples are not to be translated. Give several translations of a word with semicolons, "
    "or leave it blank if it has none."
)
CHANGED_THRESHOLD = 0.15  # The share of changed labels from which more pairs tend to pay.


def counts_summary(state: ProjectState) -> str:
    status = status_counts(state)
    bought = plural(status["bought"], "pair")
    if terms := len(state.bought.keys() & state.terms.keys()):
        bought += f" ({plural(terms, 'single word')} among them)"
    bought += f", {plural(status['words'], 'word')}"
    given = sum(first.kind == Kind.GIVEN for first, *_ in state.labels.values())
    if status["labels"] > given:
        bought += f", {plural(status['labels'] - given, 'label')}"
    counts = {"pair": status["pairs"] - status["bought"], "target label": given}
    if owned := counted(counts):
        bought += f". Owned: {owned}"
    credit = f" The dictionary is {gatitos.ATTRIBUTION}" if state.dictionary else ""
    n_open = len(state.terms.keys() & state.outstanding())
    open_words = f", with {plural(n_open, 'single word')}" if n_open else ""
    return (
        f"Bought: {bought}. Left to translate: {status['pool']:,}, of which "
        f"{status['outstanding'] - n_open:,} are in the open batch{open_words}. "
        f"Skipped: {status['skipped']:,}. There are {status['labelled']:,} labelled "
        f"and {status['target']:,} target documents.{credit}"
    )


def batch_summary(state: ProjectState, batch: Table) -> str:
    """What a batch holds and will cost, in the state that has it open."""
    if not batch.rows:
        return NO_MONEY if state.settings.budget is not None and state.pool_size() else EMPTY_POOL
    places = [state.index[row[0]] for row in batch.rows]
    documents = [i for i in places if i not in state.terms]
    items = counted({"single word": len(places) - len(documents), "document": len(documents)})
    words = plural(sum(map(state.words_in, documents)), "word")
    length = "" if not documents else f", {words}" if documents == places else f" of {words}"
    return f"To translate: {items}{length}. {buying.order_cost(state, places)}"


def sample_summary(state: ProjectState) -> str:
    if not (waiting := state.awaiting_label()):
        return (
            NO_MONEY if state.unlabelled and not state.can_label else "No document awaits a label."
        )
    each = f" Give each all of its classes, or {NO_CLASS}." if state.several else ""
    return (
        f"To label: {plural(len(waiting), 'document')}, drawn at random. "
        f"{buying.order_cost(state, waiting)} Label them all, since leaving out the hard ones "
        f"would flatter the score.{each}"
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


def free_start(state: ProjectState) -> str:
    """The suggestion of the free dictionary, while there are no translations."""
    if state.translations:
        return ""
    return Message(
        "If the labelled documents are English, first see whether a free dictionary has the other "
        "language: ",
        Remedy("dictionary"),
        ".",
    )


def first_sample(state: ProjectState) -> str:
    """The request for a small sample, while there is none."""
    if state.drawn or not state.can_label:
        return ""
    size = min(FIRST_SAMPLE, state.usual_sample_size())
    return Message(
        f"Beside the first batch, have {plural(size, 'random document')} labelled, with ",
        Remedy("sample", f"{size}"),
        ": until then, nothing tells which predictions are right.",
    )


def more_may_help(status: Status) -> bool | None:
    return None if status["changed"] is None else bool(status["changed"] >= CHANGED_THRESHOLD)


def signal_summaries(status: Status) -> list[str]:
    """What the label-free signals say, unless there is a real score."""
    if status["scored"] or status["several_labels"] or status["recall"]:
        return []
    if status["changed"] is None:
        is_zero = status["pairs"] - status["terms"] >= MIN_PAIRS
        return ["The completion is zero: γ or μ erases every word."] if is_zero else []
    return [
        f"The later half of your translated documents changed {status['changed']:.0%} of the "
        f"labels. Of {status['held_out']:,} held-out translations, {status['agreement']:.0%} get "
        "their source's label. Neither figure is an accuracy, or shows progress: only labels can."
    ]


def status_summaries(state: ProjectState, status: Status) -> list[str]:
    """All of the above, a paragraph each."""
    cautions = (Message("Warning: ", message) for message in warnings(state, status))
    score = status["scored"] and score_summary(status)
    cost = recall_text.cost_summary(status, status["target"])
    advice = buying.next_purchase(state, status)
    paragraphs = score, cost, *cautions, shares_summary(status)
    return [
        *filter(None, paragraphs),
        *filter(None, [free_start(state)]),
        advice.reason,
        *filter(None, [first_sample(state) if advice.buy == TRANSLATIONS else ""]),
        *signal_summaries(status),
    ]
