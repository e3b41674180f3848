"""Everything a user can set, with its default and its valid range stated once."""

from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, NamedTuple

from htla.errors import InputError


class Option(NamedTuple):
    default: Any
    low: float
    high: float
    title: str
    help: str
    whole: bool


def _option(
    default: float | None, low: float, high: float, title: str, help: str, *, whole: bool = False
) -> Any:
    option = Option(default, low, high, title, help, whole)
    return field(default=default, metadata={"option": option})


@dataclass(frozen=True)
class Settings:
    """A frozen group of options that refuses values outside their ranges."""

    @classmethod
    def options(cls) -> dict[str, Option]:
        return {each.name: each.metadata["option"] for each in fields(cls)}

    def __post_init__(self) -> None:
        for name, option in self.options().items():
            value = getattr(self, name)
            if value is None and option.default is None:
                continue
            kind = Integral if option.whole else Real
            if not (isinstance(value, kind) and option.low <= float(value) <= option.high):
                number = "a whole number" if option.whole else "a number"
                raise InputError(
                    f"{name} must be {number} from {option.low:,} to {option.high:,}, not {value}."
                )


@dataclass(frozen=True)
class Parameters(Settings):
    """The completion's parameters. `gamma=None` is `auto`."""

    gamma: float | None = _option(
        None, 1e-6, 1_000_000, "Low-rank strength γ",
        "How hard the completion is pushed to explain both languages with few shared themes. "
        "Too low and it links nothing; too high and it erases everything. "
        "Auto reads a value from the data's singular values.",
    )  # fmt: skip
    mu: float = _option(
        0.0, 0, 1_000, "Sparsity μ",
        "How hard the completed word weights are pushed to zero. "
        "Any value above 0 makes a round much slower.",
    )  # fmt: skip
    lam: float = _option(
        1.0, 0, 1_000_000, "Language matching λ",
        "How hard the average documents of the two languages are pulled together. "
        "It matters most when pairs are few.",
    )  # fmt: skip
    rank: int = _option(
        60, 1, 1_000, "Rank cap", "The most shared themes that the completion may use.", whole=True
    )


@dataclass(frozen=True)
class Plan(Settings):
    """How much is bought, and how often the experiment is repeated."""

    k: int = _option(
        20, 1, 1_000_000, "Translations a round k",
        "The budget: how many documents are translated in each round.", whole=True,
    )  # fmt: skip
    rounds: int = _option(5, 1, 10_000, "Rounds", "How many batches are bought.", whole=True)
    seed: int = _option(
        0, 0, 2**31, "First seed", "A seed fixes the split and every random draw.", whole=True
    )
    seeds: int = _option(
        10, 1, 1_000, "Seeds",
        "How many times the experiment is repeated, on consecutive seeds. "
        "One seed's curve moves by more than the strategies differ.", whole=True,
    )  # fmt: skip

    @property
    def seed_range(self) -> range:
        return range(self.seed, self.seed + self.seeds)


@dataclass(frozen=True)
class Simulation(Settings):
    """The simulator's controls. `None` keeps the named pair's own value."""

    overlap: float | None = _option(
        None, 0, 1, "Vocabulary overlap",
        "The share of topic words that writers in both languages use. "
        "No translation can teach a word that only target writers use.",
    )  # fmt: skip
    topic_shift: float | None = _option(
        None, 0, 1, "Topic shift",
        "How far target writers differ in which topics, and which words of a topic, they favour.",
    )  # fmt: skip
    noise: float | None = _option(
        None, 0, 1, "Translation noise",
        "The share of content words that a bought translation gets wrong.",
    )  # fmt: skip
