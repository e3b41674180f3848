"""The built-in strategies. Each is a module here that is named for it, and has a `STRATEGY`."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

from htla.active import strategy_names
from htla.active.strategy import Strategy as Strategy
from htla.errors import InputError
from htla.settings import parse_choices

AnyStrategy = str | Strategy  # A built-in one goes by its name, which the cache can keep.

BASELINE, LABELS = "random", "labels"
_FOUND: list[Strategy] = [import_module(f"{__name__}.{name}").STRATEGY for name in strategy_names()]
STRATEGIES = {each.name: each for each in sorted(_FOUND, key=lambda each: each.place)}
TRANSLATION_STRATEGIES = [name for name, each in STRATEGIES.items() if not each.buys_labels]


def resolve(strategy: AnyStrategy) -> Strategy:
    return STRATEGIES[strategy] if isinstance(strategy, str) else strategy


def title_of(name: str) -> str:
    """A strategy's title. A user's own goes by its name."""
    return STRATEGIES[name].title if name in STRATEGIES else name


def buys_words(strategies: Iterable[AnyStrategy]) -> bool:
    """Whether any does. The mere name of a user's own does not tell."""
    known = (each for each in strategies if isinstance(each, Strategy) or each in STRATEGIES)
    return any(resolve(each).buys_words for each in known)


def leading_first(names: Iterable[str]) -> list[str]:
    """The names in a fixed order that no result affects: a user's own, and then our latest."""
    places = {name: place for place, name in enumerate(STRATEGIES)}
    return sorted(names, key=lambda name: -places.get(name, len(places)))


def parse_strategies(given: Any) -> tuple[AnyStrategy, ...]:
    """The strategies that a string with commas, a function, an object or a list of them means."""
    if isinstance(given, str) or given is None:
        return parse_choices("strategy", given, STRATEGIES)
    is_list = isinstance(given, Iterable) and not (callable(given) or hasattr(given, "select"))
    strategies: dict[str, AnyStrategy] = {}
    for entry in (list(given) or [""]) if is_list else [given]:
        if isinstance(entry, str):
            (name,) = parse_choices("strategy", [entry], STRATEGIES)
            strategies[name] = name
            continue
        own = Strategy.of(entry)
        if own.name in STRATEGIES or own.name in strategies:
            raise InputError(
                f"There is another strategy called {own.name!r}. Rename yours, or set its `name`."
            )
        strategies[own.name] = own
    return tuple(strategies.values())
