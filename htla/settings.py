"""Everything a user can set, with its default and its valid range stated once.

It imports no library, so that `htla --help` is quick.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

from htla.errors import InputError

DMMC = "dmmc"
DEFAULT_GRID, PAPER_GRID = "default", "paper"
SWEEP_PARAMETERS = "gamma", "mu", "lam", "rank", "k"
PAPER_EXPERIMENTS = "methods", "active", "parameters"

# Released defaults, which stay as they are when a corpus, a strategy or a method is added.
DEFAULT_DATA, DEFAULT_TOPICS = "sim:en-de", "sim:en"
DEFAULT_STRATEGIES = "random", "mmd", "design"
DEFAULT_METHODS = "svm-sc", "lsi", "opca", "kcca", "tsl", DMMC
DEFAULT_CLASSIFIERS = (
    "linear", "kernel", "naive-bayes", "rocchio", "svm", "multiclass-svm", "softmax",
)  # fmt: skip
COMPARISON_PAIRS, SWEEP_PAIRS, TEST_TASKS = "50,200,all", 100, 300
PROJECT_STRATEGY = "design"
SAMPLE_SIZE = 100  # The target documents that a project hands out to be labelled.
TABLE_LABELS = {  # The uses of target labels that come in a table.
    "score": "Only score with them",
    "learn": "Learn from them",
    "sample": "They are a random sample: learn from them, and score by cross-validation",
}
PROJECT_OPTIONS = "gamma", "mu", "lam", "rank", "model", "encoder", "pay"

ClassShares = tuple[tuple[str, float], ...]  # Classes by name, each with its share of the target.


def parse_list(given: object) -> list[str]:
    """The entries of a sequence, or of one string with commas. Nothing gives one empty entry."""
    entries = given.split(",") if isinstance(given, str) else given
    entries = entries if isinstance(entries, Iterable) else [entries]
    return [str(entry).strip() for entry in entries] or [""]


def parse_choices(kind: str, given: object, known: Iterable[str]) -> tuple[str, ...]:
    """The names in `given`, each once."""
    names = parse_list(given)
    for name in names:
        if name not in known:
            raise InputError(f"Unknown {kind} {name!r}: choose from {', '.join(known)}.")
    return tuple(dict.fromkeys(names))


def parse_shares(given: object) -> ClassShares:
    """Class shares from a mapping, or from text such as `a=0.7,b=30%`. Nothing gives none."""
    if given is None or (isinstance(given, str | tuple) and given in ("", "none", ())):
        return ()
    try:
        if isinstance(given, str):
            # A class may have commas in its name, so an entry ends only after a number.
            entries = re.findall(r"\s*(.+?)\s*=\s*([\d.e+-]+)\s*(%?)\s*(?:[,;]|$)|(.+)", given)
            given = [(name, float(text) / (100 if sign else 1)) for name, text, sign, _ in entries]
        pairs: Any = given.items() if hasattr(given, "items") else given
        shares = tuple((str(name), float(share)) for name, share in pairs)
    except (ValueError, TypeError):
        raise InputError("Class shares are written as in a=0.7,b=0.3 or a=70%.") from None
    for name, share in shares:
        if not 0 <= share <= 1:
            raise InputError(f"The share of {name!r} must be from 0 to 1 or 100%, not {share:g}.")
    return shares


def format_shares(shares: ClassShares) -> str | None:
    return ",".join(f"{name}={share:g}" for name, share in shares) or None


class Option(NamedTuple):
    """An option: a number in a range, or one of `choices`, False and True for a switch."""

    default: Any
    title: str
    help: str
    low: float = 0
    high: float = 0
    whole: bool = False
    choices: tuple[str, ...] | tuple[bool, bool] = ()
    unset: str = "auto"  # What a default of None is called.

    def check(self, name: str, value: Any) -> None:
        if value is None and self.default is None:
            return
        if self.choices:
            if value not in self.choices:
                listed = " or ".join(map(str, self.choices))
                raise InputError(f"{name} must be {listed}, not {value}.")
            return
        kind = Integral if self.whole else Real
        if not (isinstance(value, kind) and self.low <= float(value) <= self.high):
            number = "a whole number" if self.whole else "a number"
            raise InputError(
                f"{name} must be {number} from {self.low:,} to {self.high:,}, not {value}."
            )


def _option(
    default: float | None, low: float, high: float, title: str, help: str, **more: Any
) -> Any:
    option = Option(default, title, help, low, high, **more)
    return field(default=default, metadata={"option": option})


def _choice(choices: tuple[str, ...] | tuple[bool, bool], title: str, help: str) -> Any:
    option = Option(choices[0], title, help, choices=choices)
    return field(default=choices[0], metadata={"option": option})


@dataclass(frozen=True)
class Config:
    """A frozen group of options that refuses values outside their ranges."""

    @classmethod
    def options(cls) -> dict[str, Option]:
        return {member.name: member.metadata["option"] for member in fields(cls) if member.metadata}

    @classmethod
    def from_options(cls, given: Mapping[str, Any]) -> Self:
        """The group from those keywords or flags that belong to it. "auto" stands for None."""
        values = {name: given[name] for name in cls.options() if name in given}
        automatic = [name for name in ("gamma", "width") if values.get(name) == "auto"]
        return cls(**values | dict.fromkeys(automatic))

    def __post_init__(self) -> None:
        for name, option in self.options().items():
            option.check(name, getattr(self, name))


@dataclass(frozen=True)
class CompletionConfig(Config):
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
    solver: str = _choice(
        ("factored", "ssgd"), "Solver",
        "Ours, or SSGD: Algorithm 2 of Zhou et al. (2016), hundreds of times slower.",
    )  # fmt: skip
    kernel: str = _choice(
        ("linear", "rbf"), "Kernel",
        "How the paper's selection rule and the SSGD solver compare documents. "
        "The factored solver is always linear.",
    )  # fmt: skip
    width: float | None = _option(
        None, 1e-3, 1_000, "RBF width σ", "Auto is the median distance between documents."
    )
    mmd_bound: float | None = _option(
        None, 1e-12, 1_000, "Bound on MMD²",
        "Replaces λ by the smallest value that keeps the languages this close.", unset="none",
    )  # fmt: skip
    nonnegative: bool = _choice(
        (False, True), "Non-negative entries", "With SSGD, keeps every word weight at 0 or above."
    )
    passes: int = _option(
        60, 1, 100_000, "Passes", "How many times SSGD probes every column.", whole=True
    )
    step: float = _option(
        1.5, 1e-6, 2, "First step", "The share of a probed column's error that SSGD first removes."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.nonnegative and self.solver != "ssgd":
            raise InputError("Only the ssgd solver can keep the entries non-negative.")
        if self.width is not None and self.kernel != "rbf":
            raise InputError("Only the rbf kernel has a width.")


@dataclass(frozen=True)
class LearnerConfig(CompletionConfig):
    """The completion's parameters, the classifier on top of it, and how pairs are paid for."""

    model: str = _choice(
        ("refined", DMMC), "Model",
        "DMMC is the paper's: an SVM on the completion's themes. Refined is ours, and also learns "
        "from the pairs' words, from strings that the languages share and from the target texts.",
    )  # fmt: skip
    encoder: bool = _choice(
        (False, True), "Pretrained encoder",
        "Adds a multilingual encoder's prediction, as far as the pairs show it to know the "
        "language.",
    )  # fmt: skip
    pay: str = _choice(
        ("document", "word"), "Paying by the",
        "By the word, our strategy prefers shorter documents where they teach nearly as much.",
    )  # fmt: skip
    without: str = _choice(
        ("nothing", "themes", "pairs", "sentences", "strings", "self-training"), "Left out",
        "A part to take out of the refined model, to see what it contributes.",
    )  # fmt: skip
    labels: int = _option(
        0, 0, 1_000_000, "Labels bought",
        "How many random target documents are labelled before round 1. They show the target's "
        "class shares and teach the classifier, and are not scored.", whole=True,
    )  # fmt: skip
    class_shares: ClassShares = ()
    term_price: float = _option(
        1.0, 0.01, 1_000, "Price of a single word",
        "What a word on its own costs, in words of running text. Agencies often charge more.",
    )  # fmt: skip

    @classmethod
    def from_options(cls, given: Mapping[str, Any]) -> Self:
        shares = parse_shares(given.get("class_shares"))
        return replace(super().from_options(given), class_shares=shares)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.model == DMMC and (self.encoder or self.without != LearnerConfig.without):
            raise InputError("Only the refined model takes an encoder, or has parts to leave out.")

    @classmethod
    def on(cls, completion: CompletionConfig, **others: Any) -> Self:
        """A learner with this completion's parameters."""
        given = {name: getattr(completion, name) for name in CompletionConfig.options()}
        return cls(**given, **others)

    @classmethod
    def paper(cls, completion: CompletionConfig) -> Self:
        """The paper's model, with this completion's parameters."""
        return cls.on(completion, model=DMMC)


@dataclass(frozen=True)
class ExperimentConfig(Config):
    """How much is bought, and how often the experiment is repeated."""

    k: int = _option(
        20, 1, 1_000_000, "Translations a round k",
        "The budget: how many documents, or single words, are translated in each round.",
        whole=True,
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
class TuningConfig(Config):
    """How each method of a comparison gets its setting."""

    tuning: str = _choice(
        ("none", "pairs", "hindsight"), "Tuning",
        "None takes each method's defaults. Pairs picks from a grid by how well held-out pairs "
        "agree, with no target label. Hindsight picks by the target labels, which no user has.",
    )  # fmt: skip


@dataclass(frozen=True)
class SamplingConfig(Config):
    """The small tasks on which a weighting of words is learned and tested."""

    classes: int = _option(
        10, 2, 100, "Classes a task", "Fewer, where the corpus has too few topics.", whole=True
    )
    train: int = _option(
        2, 1, 1_000, "Training documents a class", "What a task's classifier sees.", whole=True
    )
    test: int = _option(1, 1, 1_000, "Test documents a class", "What it must label.", whole=True)
    learning_tasks: int = _option(
        300, 2, 10_000, "Learning tasks",
        "How many tasks g is learned on. The baselines are tuned on the first 100.", whole=True,
    )  # fmt: skip
    penalty: float | None = _option(
        None, 1e-10, 1_000_000, "Regularisation",
        "The weight of ‖β‖² against the mean log-likelihood. Auto tunes it on the learning tasks.",
    )  # fmt: skip


@dataclass(frozen=True)
class SimulatorConfig(Config):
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
    scan_errors: float | None = _option(
        None, 0, 1, "Scanning errors",
        "The share of letters that are misread in all target-language text, as in scanned books.",
    )  # fmt: skip
    skew: float | None = _option(
        None, 0, 1, "Class skew",
        "The share of target writers who all take one topic, while the others choose as usual. "
        "It moves the target's class shares away from the source's.",
    )  # fmt: skip


ALL_OPTIONS = {
    name: option
    for group in (LearnerConfig, ExperimentConfig, TuningConfig, SamplingConfig, SimulatorConfig)
    for name, option in group.options().items()
}
