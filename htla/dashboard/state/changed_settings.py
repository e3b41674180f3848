"""The settings of a page that have an effect, and are not at their defaults."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from htla.active.strategies import LABELS
from htla.dashboard.state.opening import OPENING
from htla.dashboard.state.page_settings import PRICES, SIMULATION
from htla.dashboard.state.view import SETTINGS, View
from htla.datasets import simulator
from htla.datasets.words import lexicons
from htla.settings import DMMC, SimulatorConfig


class ChangedSetting(NamedTuple):
    name: str
    text: str  # The setting with its value, as in "γ = 3.29".
    usual: Any  # What a reset sets it to.


def of(view: View, names: Iterable[str], *, opening: bool = False) -> list[ChangedSetting]:
    """Those of these settings that have an effect, and are not at their usual values.

    On the page that has the `opening`, its values are usual too, and go with the paper's model.
    """
    settings = []
    for name in names:
        value, default = getattr(view, name), SETTINGS[name].default
        opens_with = OPENING.get(name, default) if opening else default
        if value not in (default, opens_with) and _has_effect(view, name, opening):
            usual = opens_with if view.model == DMMC else default
            settings.append(ChangedSetting(name, _text(name, value), usual))
    return settings


def _has_effect(view: View, name: str, opening: bool) -> bool:
    has_words = view.buys_words or not opening
    if name in SIMULATION:
        own = simulator.controls_of(view.data, SimulatorConfig())
        return bool(own and getattr(own, name) != getattr(view, name))
    if name in PRICES and opening:  # On the main page, only words and labels need prices.
        return view.buys_words or LABELS in view.strategy
    conditions: dict[str, bool] = {
        "kernel": "mmd" in view.strategy,
        "encoder": view.learner_config().encoder,
        "term_price": has_words,
        "lexicon": has_words and view.lexicon == lexicons.ALIGNED,
        "axis": not view.buys_words,
        "target": view.aim == "target",
        "budget": view.aim == "budget",
    }
    return conditions.get(name, True)


def _text(name: str, value: Any) -> str:
    setting = SETTINGS[name]
    if setting.symbol:
        return f"{setting.symbol} = {setting.label(value)}"
    return ": ".join(filter(None, [setting.title, setting.label(value)]))
