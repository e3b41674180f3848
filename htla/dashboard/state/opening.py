"""What the bare address opens on, and the runs that a view stands for."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any, TypeVar

from htla import datasets
from htla.compute.splits import Budget, Splits
from htla.dashboard.state.view import View, limits
from htla.datasets.words import gatitos, lexicons
from htla.experiments.active_run import ActiveRun
from htla.experiments.routes_run import RoutesRun
from htla.settings import DMMC, ExperimentConfig, LearnerConfig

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


def default_data() -> str:
    """The first pair on disk, preferably one whose dictionary is too. The simulator comes last."""
    specs = [spec for family in datasets.FAMILIES.values() for spec in family.specs]
    preferred = chain(filter(gatitos.on_disk_for, specs), specs)
    return next(spec for spec in preferred if datasets.find(spec)[1].on_disk())


def run_of(kind: type[Run], splits: Splits, view: View) -> Run:
    lexicon = _lexicon(splits, name) if (name := view.lexicon_name()) else None
    return kind(splits, view.strategy, plan_of(view), view.learner_config(), lexicon, view.prices())


def routes_of(splits: Splits, view: View) -> RoutesRun:
    lexicon = _lexicon(splits, name) if (name := view.routes_lexicon()) else None
    seeds = plan_of(view).seed_range
    return RoutesRun(splits, seeds, view.learner_config(), lexicon, view.prices())


@lru_cache(maxsize=4)
def _lexicon(splits: Splits, name: str) -> lexicons.Lexicon:
    return lexicons.load(splits.corpus, name)


def for_routes(view: View) -> View:
    """The view of Budget and Slides: a project's model, and rounds that a report can run."""
    can_run = view.strategy and (view.routes_lexicon() or not view.buys_words)
    strategy = view.strategy if can_run else View.strategy
    return replace(view, model=LearnerConfig.model, strategy=strategy)


def plan_of(view: View) -> ExperimentConfig:
    return ExperimentConfig(view.k, view.rounds, seeds=view.seeds)


def with_refined_model(view: View) -> View:
    """The view whose accuracy is quoted beside the paper's model: its last strategy, refined."""
    return replace(view, model=LearnerConfig.model, strategy=view.strategy[-1:])


def ending_on(pairs: Budget, pool: int, swept: Mapping[str, Any]) -> dict[str, Any]:
    """The main page's values for a sweep's point, with a last round that has the point's pairs."""
    # Pools differ a little between seeds, and all must run out in the same round.
    k = swept.get("k") or min(pairs // 10 if pairs else math.ceil(pool / 9.5), limits("k")[1])
    rounds = min(math.ceil((pairs or pool) / k), limits("rounds")[1])
    as_in_a_sweep = {name: getattr(View, name) for name in ("strategy", "pay", "labels", "metric")}
    return {**as_in_a_sweep, **swept, "model": DMMC, "k": k, "rounds": rounds, "round": rounds}
