"""The query strategies. A new one is a module with a `select` function, and an entry here."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from htla.active.strategies import design, mmd, random, standard
from htla.active.strategies.interface import Selection, StrategyInput
from htla.active.strategies.own import OwnStrategy
from htla.errors import InputError
from htla.settings import parse_choices


class Strategy(NamedTuple):
    title: str
    description: str
    score_description: str
    select: Callable[[StrategyInput], Selection] | None  # Its choice of documents, if it buys any.
    buys_words: bool = False


AnyStrategy = str | OwnStrategy

BASELINE = "random"
_EXPLAINED = "the share of the source documents' class scores that it explains, in %"
# A sentence about several strategies leads with the one that comes last here.
STRATEGIES = {
    "random": Strategy(
        "Random",
        "Translates documents drawn by lot.",
        "the chance of being drawn",
        random.select,
    ),
    "mmd": Strategy(
        "Active (paper)",
        "Draws its first batch by lot, then translates the documents that keep the two "
        "languages' averages furthest apart. In our benchmarks it has not beaten Random.",
        "how much of the document the rule would remove to match the averages "
        "(in round 1, the chance of being drawn)",
        mmd.select,
    ),
    "uncertainty": Strategy(
        "Uncertainty",
        "Translates the documents whose class is most in doubt, as active learning of labels does.",
        "minus the gap between its two best classes",
        standard.uncertainty,
    ),
    "coreset": Strategy(
        "Core-set",
        "Translates the documents that are least like those translated so far.",
        "its distance from the nearest translated document",
        standard.coreset,
    ),
    "design": Strategy(
        "Active (ours)",
        "From the first batch on, translates the documents that teach the classifier most.",
        "the uncertainty that the translation removes",
        design.select,
    ),
    "words": Strategy(
        "Words only", "Translates the single words that are worth most.", _EXPLAINED, None, True
    ),
    "mixed": Strategy(
        "Words first",
        "Translates single words, and then documents once those teach more for their price. "
        "It is the one that we recommend.",
        _EXPLAINED,
        design.select,
        True,
    ),
}


def name_of(strategy: AnyStrategy) -> str:
    return strategy if isinstance(strategy, str) else strategy.name


def title_of(name: str) -> str:
    """A strategy's title. A user's own goes by its name."""
    return STRATEGIES[name].title if name in STRATEGIES else name


def buys_words(strategies: Iterable[AnyStrategy]) -> bool:
    return any(STRATEGIES[name].buys_words for name in strategies if name in STRATEGIES)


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
        own = OwnStrategy.of(entry)
        if own.name in STRATEGIES or own.name in strategies:
            raise InputError(
                f"There is another strategy called {own.name!r}. Rename yours, or set its `name`."
            )
        strategies[own.name] = own
    return tuple(strategies.values())
