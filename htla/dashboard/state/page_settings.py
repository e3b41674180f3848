"""The settings of each page. A name is a public URL parameter: see docs/links.md.

An entry here gives the parameter, the control's label and choices, and its place in the line of
settings that are not at their defaults. Those of a fit are declared in `htla.settings`.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from htla import datasets, settings
from htla.active.strategies import STRATEGIES
from htla.compute.splits import ALL
from htla.datasets import topics
from htla.datasets.metrics import METRICS
from htla.datasets.words import gatitos, lexicons
from htla.models.methods import METHODS
from htla.settings import ALL_SETTINGS, CompletionConfig, LearnerConfig, SimulatorConfig
from htla.settings.kinds import NOTHING, Choice, Choices, Number, Setting, titled
from htla.settings.prices import Goal, Prices
from htla.teaching import inspection
from htla.teaching.catalogue import LESSONS
from htla.weighting.classifiers import LEARNED_FORMS

TABLE = "table"  # Stands for the table that the server was started on.
UPLOAD = "upload"  # And this for the one that the visitor uploaded.
NEW_PROJECT = "new"

Group = dict[str, Setting]


@dataclass(frozen=True)
class Matching(Setting):
    pattern: str = field(kw_only=True)

    def read(self, given: str) -> str:
        if not re.fullmatch(self.pattern, given):
            raise ValueError
        return given


class Data(Setting):
    """A corpus by its name, so that no link can name a file."""

    def read(self, given: str) -> str:
        if not (given in (TABLE, UPLOAD) or (datasets.is_named(given) and datasets.find(given))):
            raise ValueError
        return given


def _declared(*names: str) -> Group:
    return {name: each for name, each in settings.named(*names).items() if each.on_pages}


def _titles(known: Mapping[str, Any]) -> dict[str, str]:
    return {name: each.title for name, each in known.items()}


def _several(default: tuple[str, ...], title: str, known: Mapping[str, Any]) -> Choices:
    about = "\n\n".join(f"**{each.title}.** {each.description}" for each in known.values())
    return Choices(default, title, about, titles=_titles(known))


_PAIRS = {str(count): str(count) for count in (20, 50, 100, 200, 400, 800, 1_600, ALL)}
_PARAMETERS = _titles(settings.SWEEP_PARAMETERS)
_TOPICS = _titles({name: topics.find(name) for name in topics.names()}) | {UPLOAD: "Your own table"}
_BUYERS = {name: STRATEGIES[name].title for name in settings.DEFAULT_STRATEGIES}
_BATCH = rf"P\d{{1,3}}(\.P\d{{1,3}}){{0,{inspection.K - 1}}}"

# The kernel matters only where a strategy chooses, and the passes only where SSGD runs.
COMPLETION = _declared(*(n for n in CompletionConfig.settings() if n not in ("kernel", "passes")))
LEARNER = _declared(*(name for name in LearnerConfig.settings() if name != "passes"))
SIMULATION = _declared(*SimulatorConfig.settings())
PRICES = Prices.settings()
# What the main page compares between two runs.
PINNED = _declared("k") | LEARNER | SIMULATION | {"word_price": PRICES["word_price"]}

ROUNDS: Group = {
    **LEARNER,
    **_declared(*settings.ExperimentConfig.settings()),
    "strategy": _several(settings.DEFAULT_STRATEGIES, "Strategies", STRATEGIES),
    "lexicon": Choice(
        None,
        "Words translated by",
        "A dictionary that people wrote, or the pool's own translations, which flatter.",
        titles={lexicons.GATITOS: gatitos.TITLE, lexicons.ALIGNED: "Alignment"},
    ),
    **SIMULATION,
    **PRICES,
    "metric": Choice(None, "Measure", titles=METRICS),
    "axis": Choice("pairs", "Horizontal axis", titles={"pairs": "Translations", "cost": "Words"}),
}
# The routes have their own strategies and batches, and a project's model.
_NOT_OF_ROUTES = "strategy", "k", "rounds", "model", "kernel", "pay", "axis"
ROUTES: Group = {
    **{name: each for name, each in ROUNDS.items() if name not in _NOT_OF_ROUTES},
    "aim": Choice("target", "We have a", titles=titled("target", "budget")),
    **Goal.settings(),
}
COMPARISON: Group = {
    **COMPLETION,
    **SIMULATION,
    "method": _several((*settings.DEFAULT_METHODS, "refined"), "Methods", METHODS),
    "pairs": Choices(("20", "50", "100", "200", ALL), "Pairs", titles=_PAIRS),
    **_declared("tuning", "seeds"),
}
_ON_RANDOM_PAIRS = COMPLETION | SIMULATION | {"at": Choice("100", "Pairs", titles=_PAIRS)}
SOLVERS = _ON_RANDOM_PAIRS | _declared("passes")
SWEEP: Group = {
    **_ON_RANDOM_PAIRS,
    **_declared("seeds"),
    "values": Choice(
        settings.DEFAULT_GRID,
        "Values",
        titles={settings.DEFAULT_GRID: "Ours", settings.PAPER_GRID: "The paper's"},
    ),
}
INSIDE: Group = {
    **COMPLETION,
    "buyer": Choice("design", "Who buys", titles=_BUYERS | {inspection.YOU: "You"}),
    "batch": Number(2, "Round", low=1, high=inspection.ROUNDS),
}
WEIGHTS: Group = {
    "learn_on": Choice(NOTHING, "Learn on", titles={NOTHING: "Its other topics"} | _TOPICS),
    **_declared(*settings.SamplingConfig.settings(), "seeds"),
    "form": Choice("kernel", "Form of g", titles=titled(*LEARNED_FORMS)),
}
# What a page's title, its axes or its body show anyway.
SHOWN: Group = {
    "data": Data("", "Corpus"),
    "round": Number(1, "Round", low=1, high=ALL_SETTINGS["rounds"].page_limit),
    "look": Choice(None, "Strategy", titles=_titles(STRATEGIES)),
    "slide": Number(1, "Slide", low=1, high=5),
    # Lessons
    "lesson": Choice(None, "Lesson", titles=_titles(LESSONS)),
    "guess": Number(None, "Prediction", low=1, high=3),
    "step": Number(1, "Step", low=1, high=max(len(each.steps) for each in LESSONS.values())),
    # Inside a round
    "stage": Number(1, "Stage", low=1, high=7),
    "sweep": Number(None, "Sweep", low=0, high=10_000),
    "document": Matching("", "One text of the pool", pattern=r"P\d{1,3}"),
    "word": Matching("", "One word", pattern=r"(en|de):\w{1,40}"),
    "picks": Matching("", "Picks", pattern=rf"{_BATCH}(,{_BATCH}){{0,{inspection.ROUNDS - 1}}}"),
    "basket": Matching("", "Basket", pattern=_BATCH),
    # Sensitivity
    "param": Choice("gamma", "Parameter", titles=_PARAMETERS),
    "versus": Choice(NOTHING, "Heat map against", titles={NOTHING: "Nothing", **_PARAMETERS}),
    "measure": Choice(
        "solution_rank", "Beside accuracy", titles=titled("solution_rank", "sparsity", "mmd")
    ),
    # Word weights
    "topics": Choice(settings.DEFAULT_TOPICS, "Test on", titles=_TOPICS),
    "topic": Number(1, "The words of one test task's class", low=1, high=20),
    "question": Choice(
        "accuracy",
        "Question",
        titles={
            "accuracy": "Is it more accurate?",
            "train": "Also with more examples?",
            "penalty": "Does regularisation matter?",
        },
    ),
    # Your documents
    "project": Matching("", "Project", pattern=rf"[0-9a-f]{{10}}|{NEW_PROJECT}"),
    "tab": Choice(
        "translate",
        "Step",
        titles=titled("translate", "label", "score", "results", "saved", "add", "keep"),
    ),
}
EVERY_PAGE = SHOWN | ROUNDS | ROUTES | COMPARISON | SOLVERS | SWEEP | INSIDE | WEIGHTS
