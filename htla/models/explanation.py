"""The words that decided a document's label, found by leaving each one out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from htla.datasets.classes import NO_CLASS
from htla.features.text import split_words
from htla.models.predictor import Predictor

MAX_CHARACTERS = 1_000_000  # Each word costs a scoring of the whole text, so later words get none.


class Explanation(NamedTuple):
    label: str
    runner_up: str
    effects: dict[str, float]  # By how much each word raises the label's lead, the most first.


def explain(predictor: Predictor, text: str) -> Explanation:
    pieces = split_words(text)
    words = list(dict.fromkeys(word.casefold() for word in pieces[1::2]))
    del words[MAX_CHARACTERS // max(len(text), 1) :]
    scores = predictor.scores([text, *(_without(pieces, word) for word in words)])
    fitted = predictor.classifier
    (label,), best = fitted.labels(scores[:1]).tolist(), int(scores[0].argmax())
    if not fitted.several:
        second = np.argsort(-scores[0], kind="stable")[1]
        runner_up, leads = fitted.classes[second], scores[:, best] - scores[:, second]
    elif label == NO_CLASS:
        runner_up, leads = fitted.classes[best], -scores[:, best]
    else:
        runner_up, leads = NO_CLASS, scores[:, scores[0] > 0].sum(axis=1)
    effects = sorted(zip(words, (leads[0] - leads[1:]).tolist(), strict=True), key=lambda e: -e[1])
    return Explanation(label, str(runner_up), dict(effects))


def _without(pieces: Sequence[str], word: str) -> str:
    return "".join(" " if piece.casefold() == word else piece for piece in pieces)
