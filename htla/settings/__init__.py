"""The settings of a fit and of an experiment, each declared once.

A declaration gives the flag, the library's keyword and its documentation, the link's parameter, the
control, the record's field and its part in cache keys. No library is imported, so help is quick.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any, Self

from htla.errors import InputError
from htla.settings.kinds import EVERY_CLASS as EVERY_CLASS
from htla.settings.kinds import (
    NOTHING,
    Choice,
    Number,
    Recall,
    Setting,
    Shares,
    Switch,
    YesOrNo,
    decades,
    titled,
)
from htla.settings.kinds import ClassShares as ClassShares
from htla.settings.kinds import format_shares as format_shares
from htla.settings.kinds import parse_choices as parse_choices
from htla.settings.kinds import parse_list as parse_list
from htla.settings.kinds import parse_shares as parse_shares

DMMC = "dmmc"
DEFAULT_GRID, PAPER_GRID = "default", "paper"
PAPER_EXPERIMENTS = "methods", "active", "parameters"

# Released defaults, which stay as they are when a corpus, a strategy or a method is added.
DEFAULT_DATA, DEFAULT_TOPICS = "sim:en-de", "sim:en"
DEFAULT_STRATEGIES = "random", "mmd", "design"
DEFAULT_METHODS = "svm-sc", "lsi", "opca", "kcca", "tsl", DMMC
DEFAULT_CLASSIFIERS = (
    "linear", "kernel", "naive-bayes", "rocchio", "svm", "multiclass-svm", "softmax",
)  # fmt: skip
SWEEP_PAIRS, TEST_TASKS = 100, 300
PROJECT_STRATEGY, PROJECT_TABLE_LABELS = "mixed", "learn"
ESTIMATOR_STRATEGY = "design"  # It proposes rows alone, and takes features as well as text.
MAX_JOBS = 1_000
SAMPLE_SIZE, FIRST_SAMPLE = 100, 30  # Target documents to label: as a rule, and to begin with.
TABLE_LABELS = {  # The uses of target labels that come in a table.
    "learn": "Learn from them, and score by cross-validation",
    "sample": "They are a random sample: take the class shares from them too",
    "score": "Only score with them, and give the model's labels instead",
}

SEVERAL_LABELS = YesOrNo(
    None, "Several labels",
    "Whether a document may have any number of classes, as in `food; water` or `none`. Unless "
    "this says, the source's labels do.",
)  # fmt: skip

_COMMANDS_ONLY: dict[str, Any] = {"on_pages": False, "in_projects": False}
_SHARE: dict[str, Any] = {"low": 0.0, "high": 1, "unset": "the pair's own"}


@dataclass(frozen=True)
class Config:
    """The values of a group of settings. It refuses any that is out of its range."""

    @classmethod
    @cache
    def settings(cls) -> dict[str, Any]:
        return {member.name: member.metadata["setting"] for member in fields(cls)}

    @classmethod
    def from_options(cls, given: Mapping[str, Any]) -> Self:
        """The group from those of these keywords, flags or stored values that belong to it."""
        declared = cls.settings()
        names = sorted(declared.keys() & given.keys())
        return cls(**{name: read(name, declared[name], given[name]) for name in names})

    def __post_init__(self) -> None:
        for name, setting in self.settings().items():
            setting.check(name, getattr(self, name))

    def record(self) -> dict[str, Any]:
        """The group's fields of a record, as JSON values."""
        return {name: each.recorded(getattr(self, name)) for name, each in self.settings().items()}

    def for_fit(self) -> Self:
        """The group as a key of fits: whatever affects none is at its default."""
        idle = {
            name: each.default for name, each in self.settings().items() if not each.affects_fit
        }
        return replace(self, **idle)


def read(name: str, setting: Setting, given: Any) -> Any:
    """The checked value that a flag's text, a link's or a keyword stands for."""
    try:
        value = setting.read(given)
    except ValueError:
        setting.check(name, given)  # Its message says what is allowed.
        raise
    setting.check(name, value)
    return value


@dataclass(frozen=True)
class CompletionConfig(Config):
    """The completion's parameters."""

    gamma: float | None = Number(
        None, "Low-rank strength γ",
        "How hard the completion is pushed to explain both languages with few shared themes. "
        "Too low and it links nothing; too high and it erases everything. "
        "Auto reads this weight of the nuclear norm from the data's singular values.",
        symbol="γ", low=1e-6, high=1_000_000,
    ).field()  # fmt: skip
    mu: float = Number(
        0.0, "Sparsity μ",
        "How hard the completed word weights are pushed to zero: the weight of the ℓ1 norm. "
        "Any value above 0 makes a round much slower.",
        symbol="μ", low=0.0, high=1_000, ticks=decades(-4, -1),
    ).field()  # fmt: skip
    lam: float = Number(
        1.0, "Language matching λ",
        "How hard the average documents of the two languages are pulled together: the weight of "
        "their maximum mean discrepancy (MMD). It matters most when pairs are few.",
        symbol="λ", low=0.0, high=1_000_000, ticks=decades(-3, 2),
    ).field()  # fmt: skip
    rank: int = Number(
        60, "Rank cap", "The most shared themes, or latent factors, that the completion may use.",
        low=1, high=1_000, page_limit=500, ticks=(2, 5, 10, 20, 30, 40, 60, 100, 200, 500),
    ).field()  # fmt: skip
    solver: str = Choice(
        "factored", "Solver",
        "Ours, or SSGD: Algorithm 2 of Zhou et al. (2016), hundreds of times slower.",
        titles={"factored": "Factored (ours)", "ssgd": "SSGD (paper)"}, **_COMMANDS_ONLY,
    ).field()  # fmt: skip
    kernel: str = Choice(
        "linear", "Kernel",
        "How the paper's selection rule and the SSGD solver compare documents. The paper names "
        "none, and the factored solver is always linear.",
        titles={"linear": "Linear", "rbf": "RBF"}, in_projects=False,
    ).field()  # fmt: skip
    width: float | None = Number(
        None, "RBF width σ", "Auto is the median distance between documents.",
        low=1e-3, high=1_000, **_COMMANDS_ONLY,
    ).field()  # fmt: skip
    mmd_bound: float | None = Number(
        None, "Bound on MMD²",
        "Replaces λ by the smallest value that keeps the languages this close.",
        low=1e-12, high=1_000, unset=NOTHING, **_COMMANDS_ONLY,
    ).field()  # fmt: skip
    nonnegative: bool = Switch(
        False, "Non-negative entries", "With SSGD, keeps every word weight at 0 or above.",
        **_COMMANDS_ONLY,
    ).field()  # fmt: skip
    passes: int = Number(
        60, "Passes", "How many times SSGD probes every column.",
        low=1, high=100_000, page_limit=200, ticks=(1, 3, 10, 30, 60, 200), in_projects=False,
    ).field()  # fmt: skip
    step: float = Number(
        1.5, "First step", "The share of a probed column's error that SSGD first removes.",
        low=1e-6, high=2, **_COMMANDS_ONLY,
    ).field()  # fmt: skip

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.nonnegative and self.solver != "ssgd":
            raise InputError("Only the ssgd solver can keep the entries non-negative.")
        if self.width is not None and self.kernel != "rbf":
            raise InputError("Only the rbf kernel has a width.")


@dataclass(frozen=True)
class LearnerConfig(CompletionConfig):
    """The completion's parameters, the classifier on top of it, and how pairs are paid for."""

    model: str = Choice(
        "refined", "Model",
        "DMMC is the paper's: an SVM on the completion's themes. Refined is ours, and also learns "
        "from the pairs' words, from strings that the languages share and from the target texts.",
        titles={"refined": "Refined (ours)", DMMC: "DMMC (paper)"},
    ).field()  # fmt: skip
    encoder: bool = Switch(
        False, "Pretrained encoder",
        "A multilingual encoder teaches the source's classifier, and adds its own prediction as "
        "far as it knows the target language. It needs text, and htla[encoder].",
    ).field()  # fmt: skip
    pay: str = Choice(
        "document", "Unit paid for",
        "By the word, our strategy prefers shorter documents where they teach nearly as much.",
        titles=titled("document", "word"), affects_fit=False,
    ).field()  # fmt: skip
    without: str = Choice(
        "nothing", "Left out",
        "A part to take out of the refined model, to see what it contributes.",
        titles=titled(
            "nothing", "themes", "pairs", "sentences", "strings", "self-training", "teacher"
        ),
        **_COMMANDS_ONLY,
    ).field()  # fmt: skip
    labels: int = Number(
        0, "Labels bought",
        "How many random target documents are labelled before round 1. They show the target's "
        "class shares and teach the classifier, and are not scored.",
        low=0, high=1_000_000, page_limit=1_000, step=10, in_projects=False,
    ).field()  # fmt: skip
    class_shares: tuple[tuple[str, float], ...] = Shares(
        (), "Class shares",
        "The target's, if you know them, as in a=0.7,b=0.3. Other classes divide the rest. "
        "With no shares and no target labels, the source's are assumed.",
        on_pages=False,
    ).field()  # fmt: skip
    recall: tuple[tuple[str, float], ...] = Recall(
        (), "Recall",
        "The share of each class to catch, as in 0.9, or of some, as in medical=0.9. More "
        "documents then get the class, and fewer rightly. With one label a document, a single "
        "number is for all classes but the commonest.",
        on_pages=False,
    ).field()  # fmt: skip
    term_price: float = Number(
        1.0, "A single word, in words",
        "A multiple, and no money: how many words of running text cost as much as one on its own. "
        "A price for a single word overrules it.",
        low=0.01, high=1_000, step=0.5, affects_fit=False,
    ).field()  # fmt: skip

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.model == DMMC and (self.encoder or self.without != LearnerConfig.without):
            raise InputError("Only the refined model takes an encoder, or has parts to leave out.")

    @classmethod
    def on(cls, completion: CompletionConfig, **others: Any) -> Self:
        """A learner with this completion's parameters."""
        given = {name: getattr(completion, name) for name in CompletionConfig.settings()}
        return cls(**given, **others)

    @classmethod
    def paper(cls, completion: CompletionConfig) -> Self:
        """The paper's model, with this completion's parameters."""
        return cls.on(completion, model=DMMC)


@dataclass(frozen=True)
class ExperimentConfig(Config):
    """How much is bought, and how often the experiment is repeated."""

    k: int = Number(
        20, "Translations a round k",
        "The budget: how many documents, or single words, are translated in each round.",
        symbol="k", low=1, high=1_000_000, page_limit=200,
        ticks=(1, 2, 5, 10, 15, 20, 25, 30, 40, 50, 75, 100, 200),
    ).field()  # fmt: skip
    rounds: int = Number(
        5, "Rounds", "How many batches are bought. There are fewer if the pool runs out.",
        low=1, high=10_000, page_limit=400,
    ).field()  # fmt: skip
    seed: int = Number(
        0, "First seed", "A seed fixes the split and every random draw.",
        low=0, high=2**31, on_pages=False,
    ).field()  # fmt: skip
    seeds: int = Number(
        10, "Seeds",
        "How many times the experiment is repeated, on consecutive seeds. "
        "One seed's curve moves by more than the strategies differ.",
        low=1, high=1_000, page_limit=30,
    ).field()  # fmt: skip

    @property
    def seed_range(self) -> range:
        return range(self.seed, self.seed + self.seeds)


@dataclass(frozen=True)
class TuningConfig(Config):
    """How each method of a comparison gets its setting."""

    tuning: str = Choice(
        "none", "Tuning",
        "None takes each method's defaults. Pairs picks from a grid by how well held-out pairs "
        "agree, with no target label. Hindsight picks by the target labels, which no user has.",
        titles=titled("none", "pairs", "hindsight"),
    ).field()  # fmt: skip


@dataclass(frozen=True)
class SamplingConfig(Config):
    """The small tasks on which a weighting of words is learned and tested."""

    classes: int = Number(
        10, "Classes a task", "Fewer, where the corpus has too few topics.",
        low=2, high=100, page_limit=20,
    ).field()  # fmt: skip
    train: int = Number(
        2, "Training documents a class", "What a task's classifier sees.",
        low=1, high=1_000, page_limit=20,
    ).field()  # fmt: skip
    test: int = Number(
        1, "Test documents a class", "What it must label.", low=1, high=1_000, on_pages=False
    ).field()
    learning_tasks: int = Number(
        300, "Learning tasks",
        "How many tasks g is learned on. The baselines are tuned on the first 100.",
        low=2, high=10_000, on_pages=False,
    ).field()  # fmt: skip
    penalty: float | None = Number(
        None, "Regularisation",
        "The weight of ‖β‖² against the mean log-likelihood. Auto tunes it on the learning tasks.",
        low=1e-10, high=1_000_000, on_pages=False,
    ).field()  # fmt: skip


@dataclass(frozen=True)
class SimulatorConfig(Config):
    """The simulator's controls. None keeps the named pair's own value."""

    overlap: float | None = Number(
        None, "Vocabulary overlap",
        "The share of the simulator's topic words that writers in both languages use. "
        "No translation can teach a word that only target writers use.",
        **_SHARE,
    ).field()  # fmt: skip
    topic_shift: float | None = Number(
        None, "Topic shift",
        "How far simulated target writers differ in which topics, and which words, they favour.",
        **_SHARE,
    ).field()  # fmt: skip
    noise: float | None = Number(
        None, "Translation noise",
        "The share of content words that a simulated translation gets wrong.", **_SHARE,
    ).field()  # fmt: skip
    scan_errors: float | None = Number(
        None, "Scanning errors",
        "The share of letters that are misread in all simulated target text, as in scanned books.",
        **_SHARE,
    ).field()  # fmt: skip
    skew: float | None = Number(
        None, "Class skew",
        "The share of simulated target writers who all take one topic, while the others choose as "
        "usual. It moves the target's class shares away from the source's.",
        **_SHARE,
    ).field()  # fmt: skip


ALL_SETTINGS = {
    name: setting
    for group in (LearnerConfig, ExperimentConfig, TuningConfig, SamplingConfig, SimulatorConfig)
    for name, setting in group.settings().items()
}
PROJECT_SETTINGS = {
    name: each for name, each in LearnerConfig.settings().items() if each.in_projects
}


def named(*names: str) -> dict[str, Any]:
    """The declarations of these settings, by name."""
    return {name: ALL_SETTINGS[name] for name in names}


def flag_of(name: str) -> str:
    """A setting's flag, as in `--term-price`."""
    return f"--{name.replace('_', '-')}"


SWEEP_PARAMETERS = named("gamma", "mu", "lam", "rank", "k")
