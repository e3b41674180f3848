"""All that a visitor has chosen, and its form in a URL.

A link is untrusted. Each parameter takes only what its control offers, so no link can name a file
or ask for more work than the controls could.
"""

from collections.abc import Mapping
from dataclasses import make_dataclass, replace
from typing import Any

from htla import settings
from htla.active.strategies import buys_words
from htla.dashboard.state.page_settings import (
    COMPLETION,
    EVERY_PAGE,
    LEARNER,
    PINNED,
    PRICES,
    SIMULATION,
    Group,
)
from htla.datasets import simulator
from htla.datasets.words import lexicons
from htla.features import embeddings
from htla.settings import DMMC, CompletionConfig, LearnerConfig, SimulatorConfig
from htla.settings.kinds import Number, Setting
from htla.settings.prices import EXAMPLE_BUDGET, Goal, Prices

MAX_VALUE_LENGTH = 400


def _holding(group: Group, *bases: type) -> Any:
    """A dataclass with a field for each setting."""
    members = [(name, Any, setting.default) for name, setting in group.items()]
    return make_dataclass("Values", members, bases=bases)


class RunSetting(_holding(PINNED)):  # type: ignore[misc]
    """The values that decide a run, and can be pinned. None is automatic, or the corpus's own."""

    def values_of(self, group: Group) -> dict[str, Any]:
        return {name: getattr(self, name) for name in group}

    def completion_config(self) -> CompletionConfig:
        return CompletionConfig(**self.values_of(COMPLETION))

    def learner_config(self) -> LearnerConfig:
        """No link starts a download, so the encoder counts only if it is on this computer."""
        encoder = self.encoder and self.model != DMMC and embeddings.on_disk()
        values: dict[str, Any] = self.values_of(LEARNER) | {"encoder": encoder}
        return LearnerConfig(**values)

    def simulation_on(self, data: str) -> SimulatorConfig:
        is_simulated = data.startswith(f"{simulator.FAMILY.name}:")
        return SimulatorConfig(**self.values_of(SIMULATION if is_simulated else {}))

    def simulator_controls(self, data: str) -> SimulatorConfig | None:
        """The simulator's controls with the pair's own values filled in. None on real data."""
        return simulator.controls_of(data, self.simulation_on(data))

    def changes_from(self, other: "RunSetting", data: str) -> str:
        """How this setting differs from the other, as in "λ from 1 to 0". Empty if it does not."""
        old, new = (
            each.values_of(PINNED) | vars(each.simulator_controls(data) or SimulatorConfig())
            for each in (other, self)
        )
        return ", ".join(
            f"{each.symbol or f'the {each.title.lower()}'} "
            f"from {each.label(old[name])} to {each.label(new[name])}"
            for name, each in PINNED.items()
            if old[name] != new[name]
        )


class Pin(Setting):
    """A `RunSetting`, written as in `k:20,lam:0`."""

    def read(self, given: str) -> RunSetting:
        values, invalid = _read(PINNED, dict(entry.split(":") for entry in given.split(",")))
        if invalid or not values:
            raise ValueError
        return RunSetting(**values)

    def text(self, value: RunSetting) -> str:
        entries = {"k": str(value.k)} | to_query(value)
        return ",".join(f"{name}:{text}" for name, text in entries.items())

    def label(self, value: RunSetting) -> str:
        return ""


SETTINGS = EVERY_PAGE | {"pin_a": Pin(None, "Pinned setting")}


class View(_holding(SETTINGS, RunSetting)):  # type: ignore[misc]
    """A visitor's choices, with a field for each of `SETTINGS`."""

    @property
    def buys_words(self) -> bool:
        return buys_words(self.strategy)

    def lexicon_name(self) -> str | None:
        """Who translates single words, if any are bought and anybody does."""
        if not self.buys_words:
            return None
        is_aligned = self.lexicon == lexicons.ALIGNED
        return lexicons.ALIGNED if is_aligned else lexicons.default_name(self.data)

    def routes_lexicon(self) -> str | None:
        """Likewise for the routes, which leave words out sooner than wait for a download."""
        is_aligned = self.lexicon == lexicons.ALIGNED
        return lexicons.ALIGNED if is_aligned else lexicons.at_hand(self.data)

    def prices(self) -> Prices:
        return Prices(**self.values_of(PRICES))

    def goal(self) -> Goal:
        if self.aim == "target":
            return Goal(target=self.target, volume=self.volume)
        budget = EXAMPLE_BUDGET if self.budget is None else self.budget
        return Goal(budget=budget, volume=self.volume)

    def setting(self) -> RunSetting:
        return RunSetting(**self.values_of(PINNED))

    def with_setting(self, setting: RunSetting) -> "View":
        return replace(self, **vars(setting))

    def move_to(self, data: str) -> None:
        """Choose another corpus, and reset what belonged to the last one."""
        of_the_corpus = "gamma", "lexicon", "metric", "pin_a", *SIMULATION
        self.update(**dict.fromkeys(of_the_corpus), data=data)

    def update(self, **values: Any) -> None:
        self.__dict__.update(values)


def limits(name: str) -> tuple[float, float]:
    """The lowest and the highest value that a page takes for a number."""
    setting = SETTINGS[name]
    assert isinstance(setting, Number)
    return setting.low, type(setting.low)(setting.page_limit or setting.high)


def from_query(query: Mapping[str, str]) -> tuple[View, list[str]]:
    """A link's view, and the names with invalid values. Names that are not ours are ignored."""
    values, invalid = _read(SETTINGS, query)
    return View(**values), invalid


def _read(group: Group, query: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
    values, invalid = {}, []
    for name in (name for name in query if name in group):
        try:
            values[name] = _value(name, query[name])
        except ValueError:
            invalid.append(name)
    return values, invalid


def _value(name: str, text: str) -> Any:
    if len(text) > MAX_VALUE_LENGTH:
        raise ValueError
    value = settings.read(name, SETTINGS[name], text)
    if isinstance(SETTINGS[name], Number) and value and value > limits(name)[1]:
        raise ValueError
    return value


def to_query(chosen: RunSetting) -> dict[str, str]:
    """A link's parameters. Defaults are left out, so none can change once it is released."""
    values = ((name, SETTINGS[name], value) for name, value in vars(chosen).items())
    return {name: each.text(value) for name, each, value in values if value != each.default}
