"""The query strategies. A new one is a module with a `select` function, and an entry here."""

from collections.abc import Callable
from typing import NamedTuple

from htla.active.strategies import design, mmd, random
from htla.active.strategies.query import Query, Selection


class Strategy(NamedTuple):
    title: str
    description: str
    score_description: str
    select: Callable[[Query], Selection]


BASELINE = "random"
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
    "design": Strategy(
        "Active (ours)",
        "From the first batch on, translates the documents that teach the classifier most.",
        "the uncertainty that the translation removes",
        design.select,
    ),
}
