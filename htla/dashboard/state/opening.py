"""What the bare address opens on, and the runs that a view stands for or is likely to lead to."""

from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

from htla.config import DMMC, ExperimentConfig, LearnerConfig
from htla.dashboard.state import scales
from htla.dashboard.state.view import View
from htla.datasets.words import lexicons
from htla.experiments.active_run import ActiveRun
from htla.experiments.splits import Splits

Run = TypeVar("Run", bound=ActiveRun)

# Choosing, γ, μ and λ all matter most with the paper's model and below 60 pairs.
OPENING: dict[str, Any] = {"model": DMMC, "k": 5, "rounds": 12, "round": 12}
# The same page with single words, against documents that are chosen for their price too.
WORDS_FIRST: dict[str, Any] = {
    "strategy": ("random", "design", "mixed"), "model": LearnerConfig.model, "pay": "word",
    "k": 10, "rounds": 10, "round": 10,
}  # fmt: skip
DOCUMENTS_ONLY = OPENING | {"strategy": View.strategy, "pay": View.pay}
SLIDERS = "k", "gamma", "mu", "lam"


def run_of(kind: type[Run], splits: Splits, view: View) -> Run:
    lexicon = _lexicon(splits, name) if (name := view.lexicon_name()) else None
    return kind(splits, view.strategy, plan_of(view), view.learner_config(view.data), lexicon)


@lru_cache(maxsize=4)
def _lexicon(splits: Splits, name: str) -> lexicons.Lexicon:
    return lexicons.load(splits.corpus, name)


def plan_of(view: View) -> ExperimentConfig:
    return ExperimentConfig(view.k, view.rounds, seeds=view.seeds)


def with_refined_model(view: View) -> View:
    """The view whose accuracy is quoted beside the paper's model: its last strategy, refined."""
    return replace(view, model=LearnerConfig.model, strategy=view.strategy[-1:])


def neighbours(view: View, splits: Splits) -> list[View]:
    """The views that are one click away: a tick of a slider, or the other model."""
    spectrum, views = splits[ExperimentConfig.seed].featurized.spectrum, []
    for name in reversed(SLIDERS):
        ticks = scales.ticks(name, getattr(view, name), spectrum)
        place = ticks.index(getattr(view, name))
        beside = ticks[max(place - 1, 0) : place] + ticks[place + 1 : place + 2]
        views += [replace(view, **{name: tick}) for tick in beside]
    views.append(replace(view, model=LearnerConfig.model if view.model == DMMC else DMMC))
    return sorted(views, key=lambda each: each.mu > 0)  # Those are slow, so they come last.
