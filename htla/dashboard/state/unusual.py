"""The settings that affect each page, and which of them are not at their usual values."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from htla.active.strategies import STRATEGIES
from htla.dashboard.state import view as views
from htla.dashboard.state.opening import OPENING
from htla.dashboard.state.view import View
from htla.datasets import simulator, topics
from htla.datasets.metrics import METRICS
from htla.datasets.words import lexicons
from htla.models.methods import METHODS
from htla.reporting.comparison_text import symbol
from htla.settings import ALL_OPTIONS, DMMC, SimulatorConfig

COMPLETION, SIMULATION = ("gamma", "mu", "lam", "rank"), tuple(SimulatorConfig.options())
_RUN = (
    *COMPLETION, *SIMULATION, "k", "rounds", "seeds", "strategy", "kernel", "pay", "labels",
    "term_price", "lexicon",
)  # fmt: skip
ROUNDS = *_RUN, "metric", "axis", "pin_a"  # That page always says which model it has.
COSTS = (
    "model", *_RUN, "price", "per", "currency", "label_price", "volume", "aim", "target",
    "budget",
)  # fmt: skip
COMPARISON = *COMPLETION, *SIMULATION, "seeds", "method", "pairs", "tuning"
SWEEP = *COMPLETION, *SIMULATION, "seeds", "at", "values"
SOLVERS = *COMPLETION, *SIMULATION, "at", "passes"
INSIDE = *COMPLETION, "buyer", "batch"
WEIGHTS = "learn_on", "classes", "train", "seeds", "form"

_SYMBOLS = {name: symbol(name) for name in ("gamma", "mu", "lam", "k")}
_TITLES = {name: option.title for name, option in ALL_OPTIONS.items()} | {
    "strategy": "Strategies", "lexicon": "Words translated by", "method": "Methods",
    "pairs": "Pairs", "at": "Pairs", "values": "Values", "buyer": "Who buys", "batch": "Round",
    "price": "Price", "per": "Price for each", "currency": "Currency", "aim": "We have a",
    "label_price": "Price of a label", "volume": "Documents", "target": "Accuracy in %",
    "budget": "Budget", "learn_on": "Learn on", "form": "Form of g", "pay": "Paying by",
    "metric": "Measure", "axis": "Horizontal axis",
}  # fmt: skip
_STRATEGIES = {name: strategy.title for name, strategy in STRATEGIES.items()}
_CHOICES: dict[str, Mapping[str, str]] = {
    "strategy": _STRATEGIES,
    "buyer": views.BUYERS,
    "method": {name: method.title for name, method in METHODS.items()},
    "model": views.MODELS,
    "kernel": views.KERNELS,
    "lexicon": views.LEXICONS,
    "values": views.GRIDS,
    "metric": METRICS,
    "axis": views.AXES,
}


class Unusual(NamedTuple):
    name: str
    text: str  # The setting with its value, as in "γ = 3.29".
    usual: Any  # What a reset sets it to.


def unusual(view: View, names: Iterable[str], *, opening: bool = False) -> list[Unusual]:
    """Those of these settings that have an effect, and are not at their usual values.

    On the page that has the `opening`, its values are usual too, and go with the paper's model.
    """
    settings = []
    for name in names:
        value, default = getattr(view, name), getattr(View, name)
        opens_with = OPENING.get(name, default) if opening else default
        if value not in (default, opens_with) and _has_effect(view, name):
            usual = opens_with if view.model == DMMC else default
            settings.append(Unusual(name, _text(name, value), usual))
    return settings


def _has_effect(view: View, name: str) -> bool:
    if name in SIMULATION:
        own = simulator.controls_of(view.data, SimulatorConfig())
        return bool(own and getattr(own, name) != getattr(view, name))
    return {
        "kernel": "mmd" in view.strategy,
        "term_price": view.buys_words,
        "lexicon": view.lexicon_name() not in (None, lexicons.default_name(view.data)),
        "per": not view.buys_words,
        "axis": not view.buys_words,
        "target": view.aim == "target",
        "budget": view.aim == "budget",
    }.get(name, True)


def _text(name: str, value: Any) -> str:
    if isinstance(value, views.RunSetting):
        return "Pinned setting"
    entries = value if isinstance(value, tuple) else [value]
    titles = _CHOICES.get(name, {})
    if name == "learn_on" and (corpus := topics.find(value)):
        titles = {value: corpus.title}
    text = ", ".join(titles.get(each, views.as_text(each)) for each in entries) or views.NOTHING
    return f"{_SYMBOLS[name]} = {text}" if name in _SYMBOLS else f"{_TITLES[name]}: {text}"
