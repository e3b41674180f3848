"""All that a visitor has chosen, and its form in a URL.

A link is untrusted. Each field takes only what its control offers, so no link can name a file or
ask for more work than the controls could. The names are public: see docs/links.md.
"""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from htla import datasets
from htla.active.strategies import STRATEGIES, buys_words
from htla.analysis import costs
from htla.compute.splits import ALL
from htla.dashboard.state import scales
from htla.datasets import simulator
from htla.datasets.metrics import METRICS
from htla.datasets.topics import names as topic_names
from htla.datasets.words import gatitos, lexicons
from htla.models.methods import METHODS
from htla.settings import (
    DEFAULT_GRID,
    DEFAULT_METHODS,
    DEFAULT_STRATEGIES,
    DEFAULT_TOPICS,
    DMMC,
    PAPER_GRID,
    SWEEP_PARAMETERS,
    CompletionConfig,
    ExperimentConfig,
    LearnerConfig,
    SamplingConfig,
    SimulatorConfig,
    TuningConfig,
)
from htla.teaching import inspection
from htla.teaching.catalogue import LESSONS
from htla.weighting.classifiers import LEARNED_FORMS

TABLE = "table"  # Stands for the table that the server was started on.
UPLOAD = "upload"  # And this for the one that the visitor uploaded.
NEW_PROJECT = "new"
MAX_VALUE_LENGTH = 400
NOTHING = "none"
CURRENCIES = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", NOTHING: ""}
MODELS = {LearnerConfig.model: "Refined (ours)", DMMC: "DMMC (paper)"}
TUNINGS = {str(name): str(name).capitalize() for name in TuningConfig.options()["tuning"].choices}
KERNELS = {"linear": "Linear", "rbf": "RBF"}
LEXICONS = {lexicons.GATITOS: gatitos.TITLE, lexicons.ALIGNED: "Alignment"}
BUYERS = {name: STRATEGIES[name].title for name in DEFAULT_STRATEGIES} | {inspection.YOU: "You"}
GRIDS = {DEFAULT_GRID: "Ours", PAPER_GRID: "The paper's"}
AXES = {"pairs": "Translations", "cost": "Words"}
QUESTIONS = {
    "accuracy": "Is it more accurate?",
    "train": "Also with more examples?",
    "penalty": "Does regularisation matter?",
}
MAX_K, MAX_ROUNDS = 200, 400
_PAIR_COUNTS = [*map(str, scales.PAIRS), ALL]

Reader = Callable[[str], Any]


def _field(default: Any, read: Reader, **limits: Any) -> Any:
    return field(default=default, metadata={"read": read, **limits})


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


def _number(default: float | None, low: float, high: float) -> Any:
    """A numeric field, which is whole if its lowest value is."""

    def read(text: str) -> float:
        value = type(low)(text)
        _require(low <= value <= high)
        return value

    return _field(default, read, min_value=low, max_value=high)


def _choice(default: str | None, known: Collection[str]) -> Any:
    def read(text: str) -> str:
        _require(text in known)
        return text

    return _field(default, read)


def _choices(default: Collection[str], known: Collection[str]) -> Any:
    def read(text: str) -> tuple[str, ...]:
        names = set(text.split(",")) - {NOTHING}
        _require(names <= set(known))
        return tuple(name for name in known if name in names)

    return _field(tuple(default), read)


def _matching(pattern: str) -> Any:
    def read(text: str) -> str:
        _require(re.fullmatch(pattern, text))
        return text

    return _field("", read)


def _data(text: str) -> str:
    _require(text in (TABLE, UPLOAD) or (datasets.is_named(text) and datasets.find(text)))
    return text


@dataclass
class RunSetting:
    """The setting of a run, which can be pinned. None is automatic, or the corpus's own."""

    k: int = _number(ExperimentConfig.k, 1, MAX_K)
    gamma: float | None = _number(None, 0.001, 1_000.0)
    mu: float = _number(CompletionConfig.mu, 0.0, 0.1)
    lam: float = _number(CompletionConfig.lam, 0.0, 100.0)
    rank: int = _number(CompletionConfig.rank, 1, 500)
    kernel: str = _choice(CompletionConfig.kernel, KERNELS)
    model: str = _choice(LearnerConfig.model, MODELS)
    pay: str = _choice(LearnerConfig.pay, costs.UNITS)
    overlap: float | None = _number(None, 0.0, 1.0)
    topic_shift: float | None = _number(None, 0.0, 1.0)
    noise: float | None = _number(None, 0.0, 1.0)
    scan_errors: float | None = _number(None, 0.0, 1.0)
    skew: float | None = _number(None, 0.0, 1.0)
    labels: int = _number(LearnerConfig.labels, 0, 1_000)
    term_price: float = _number(LearnerConfig.term_price, 0.1, 100.0)

    def completion_config(self) -> CompletionConfig:
        """The parameters for the pages that select nothing, and so need no kernel."""
        return CompletionConfig(self.gamma, self.mu, self.lam, self.rank)

    def learner_config(self) -> LearnerConfig:
        names = "gamma", "mu", "lam", "rank", "kernel", "model", "pay", "labels", "term_price"
        return LearnerConfig(**{name: getattr(self, name) for name in names})

    def simulation_on(self, data: str) -> SimulatorConfig:
        if not data.startswith(f"{simulator.FAMILY.name}:"):
            return datasets.DEFAULT_SIMULATION
        return SimulatorConfig(**{name: getattr(self, name) for name in SimulatorConfig.options()})

    def simulator_controls(self, data: str) -> SimulatorConfig | None:
        """The simulator's controls with the pair's own values filled in. None on real data."""
        return simulator.controls_of(data, self.simulation_on(data))

    def changes_from(self, other: "RunSetting", data: str) -> str:
        """How this setting differs from the other, as in "λ from 1 to 0". Empty if it does not."""
        old, new = other._values_on(data), self._values_on(data)
        return ", ".join(f"{n} from {old[n]} to {new[n]}" for n in new if old[n] != new[n])

    def _values_on(self, data: str) -> dict[str, str]:
        values = asdict(self.simulator_controls(data) or datasets.DEFAULT_SIMULATION)
        values |= {"k": self.k, "γ": self.gamma or "auto", "μ": self.mu, "λ": self.lam}
        values |= {"the rank cap": self.rank, "the kernel": self.kernel}
        values |= {"the model": MODELS[self.model], "the unit paid for": self.pay}
        values |= {"the labels bought": self.labels, "the price of a word": self.term_price}
        return {name.replace("_", " "): as_text(value) for name, value in values.items()}


def _pin(text: str) -> RunSetting:
    values, invalid = _read(RunSetting, dict(entry.split(":") for entry in text.split(",")))
    _require(values and not invalid)
    return RunSetting(**values)


_BATCH = rf"P\d{{1,3}}(\.P\d{{1,3}}){{0,{inspection.K - 1}}}"


@dataclass
class View(RunSetting):
    """A visitor's choices. Each field's name is a public URL parameter."""

    data: str = _field("", _data)
    seeds: int = _number(ExperimentConfig.seeds, 1, 30)
    # Active rounds
    strategy: tuple[str, ...] = _choices(DEFAULT_STRATEGIES, STRATEGIES)
    rounds: int = _number(ExperimentConfig.rounds, 1, MAX_ROUNDS)
    round: int = _number(1, 1, MAX_ROUNDS)
    metric: str = _choice("accuracy", METRICS)
    axis: str = _choice("pairs", AXES)
    lexicon: str | None = _choice(None, LEXICONS)
    look: str | None = _choice(None, STRATEGIES)
    pin_a: RunSetting | None = _field(None, _pin)
    # Lessons
    lesson: str | None = _choice(None, LESSONS)
    guess: int | None = _number(None, 1, 3)
    step: int = _number(1, 1, max(len(lesson.steps) for lesson in LESSONS.values()))
    # Inside a round
    stage: int = _number(1, 1, 7)
    buyer: str = _choice("design", BUYERS)
    batch: int = _number(2, 1, inspection.ROUNDS)
    sweep: int | None = _number(None, 0, 10_000)
    document: str = _matching(r"P\d{1,3}")
    word: str = _matching(r"(en|de):\w{1,40}")
    picks: str = _matching(rf"{_BATCH}(,{_BATCH}){{0,{inspection.ROUNDS - 1}}}")
    basket: str = _matching(_BATCH)
    # Budget and slides
    price: float = _number(0.1, 0.0001, 1e6)
    per: str = _choice("word", costs.UNITS)
    currency: str = _choice("USD", CURRENCIES)
    aim: str = _choice("target", ("target", "budget"))
    target: float | None = _number(None, 1.0, 100.0)
    budget: float | None = _number(None, 0.0001, 1e12)
    label_price: float = _number(costs.LABEL_PRICE, 0.0001, 1e6)
    volume: int | None = _number(None, 1, 1_000_000_000)
    slide: int = _number(1, 1, 5)
    # Compare methods, Sensitivity and Solvers
    method: tuple[str, ...] = _choices([*DEFAULT_METHODS, "refined"], METHODS)
    pairs: tuple[str, ...] = _choices([*_PAIR_COUNTS[:4], ALL], _PAIR_COUNTS)
    tuning: str = _choice(TuningConfig.tuning, TUNINGS)
    param: str = _choice("gamma", SWEEP_PARAMETERS)
    versus: str = _choice(NOTHING, [NOTHING, *SWEEP_PARAMETERS])
    values: str = _choice(DEFAULT_GRID, GRIDS)
    at: str = _choice("100", _PAIR_COUNTS)
    measure: str = _choice("solution_rank", ("solution_rank", "sparsity", "mmd"))
    passes: int = _number(CompletionConfig.passes, 1, 200)
    # Word weights
    topics: str = _choice(DEFAULT_TOPICS, [*topic_names(), UPLOAD])
    learn_on: str = _choice(NOTHING, [NOTHING, *topic_names(), UPLOAD])
    classes: int = _number(SamplingConfig.classes, 2, 20)
    train: int = _number(SamplingConfig.train, 1, 20)
    form: str = _choice("kernel", LEARNED_FORMS)
    topic: int = _number(1, 1, 20)
    question: str = _choice("accuracy", QUESTIONS)
    # Your documents
    project: str = _matching(rf"[0-9a-f]{{10}}|{NEW_PROJECT}")

    @property
    def buys_words(self) -> bool:
        return buys_words(self.strategy)

    def lexicon_name(self) -> str | None:
        """Who translates single words, if any are bought."""
        name = (
            self.lexicon if self.lexicon == lexicons.ALIGNED else lexicons.default_name(self.data)
        )
        return name if self.buys_words else None

    def setting(self) -> RunSetting:
        return RunSetting(
            **{member.name: getattr(self, member.name) for member in fields(RunSetting)}
        )

    def with_setting(self, setting: RunSetting) -> "View":
        return replace(self, **vars(setting))

    def move_to(self, data: str) -> None:
        """Choose another corpus, and reset what belonged to the last one."""
        self.data = data
        of_the_corpus = "gamma", "lexicon", "target", "budget", "pin_a"
        for name in (*of_the_corpus, *SimulatorConfig.options()):
            setattr(self, name, None)


def limits(name: str) -> dict[str, Any]:
    metadata = View.__dataclass_fields__[name].metadata
    return {key: metadata[key] for key in ("min_value", "max_value")}


def from_query(query: Mapping[str, str]) -> tuple[View, list[str]]:
    """A link's view, and the names with invalid values. Names that are not ours are ignored."""
    values, invalid = _read(View, query)
    return View(**values), invalid


def _read(kind: type[RunSetting], query: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
    values, invalid = {}, []
    for member in fields(kind):
        text = query.get(member.name)
        if text is None or (text == "auto" and member.default is None):
            continue
        try:
            _require(len(text) <= MAX_VALUE_LENGTH)
            values[member.name] = member.metadata["read"](text)
        except ValueError:
            invalid.append(member.name)
    return values, invalid


def to_query(chosen: RunSetting) -> dict[str, str]:
    """A link's parameters. Defaults are left out, so none can change once it is released."""
    values = ((member, getattr(chosen, member.name)) for member in fields(chosen))
    return {member.name: as_text(value) for member, value in values if value != member.default}


def as_text(value: object) -> str:
    if isinstance(value, RunSetting):
        entries = {"k": str(value.k)} | to_query(value)
        return ",".join(f"{name}:{text}" for name, text in entries.items())
    if isinstance(value, tuple):
        return ",".join(value) or NOTHING
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
