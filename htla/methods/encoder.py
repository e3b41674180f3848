"""A pretrained multilingual encoder and a linear classifier. It uses no pair."""

from collections.abc import Iterator, Sequence

from htla.encoder import Opinion
from htla.methods.evidence import Evidence, Outcome, Setting


def fit(evidence: Evidence, settings: Sequence[Setting]) -> Iterator[Outcome]:
    task = evidence.groundwork.task
    opinion = Opinion.of(task)
    for _ in settings:
        yield Outcome(opinion.classes[opinion.scores(task.targets).argmax(axis=1)])
