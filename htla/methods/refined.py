"""Our refined model, behind the same interface as the paper's methods."""

from collections.abc import Iterator, Sequence

from htla.loop import Loop
from htla.methods.evidence import Evidence, Outcome, Setting
from htla.settings import Learner


def fit(evidence: Evidence, settings: Sequence[Setting]) -> Iterator[Outcome]:
    for setting in settings:
        learner = Learner.on(evidence.parameters, **setting)
        loop = Loop(evidence.groundwork, learner, evidence.seed)
        loop = loop.refit(evidence.translations, evidence.on_step)
        labeller = loop.labeller()
        yield Outcome(
            labeller.labels() if labeller else None, bool(loop.fit and loop.fit.converged)
        )
