"""From a command's flags, or the same keywords in the library, to what they ask for."""

import logging
import os
from collections.abc import Mapping
from typing import Any, TypeVar

import pandas as pd

from htla import datasets
from htla.active.strategies import buys_words, parse_strategies
from htla.active.strategy import require_picklable
from htla.compute.cache import Cache
from htla.compute.executors import Workers
from htla.compute.experiment import Experiment, ProgressCallback
from htla.compute.splits import Splits, parse_budget, parse_budgets
from htla.datasets.download import DownloadProgress
from htla.datasets.words import lexicons
from htla.errors import InputError
from htla.experiments import grids
from htla.experiments.active_run import ActiveRun
from htla.experiments.comparison import comparison
from htla.experiments.routes_run import RoutesRun
from htla.experiments.sweep import sweep
from htla.models.methods import METHODS
from htla.models.shares import check_shares
from htla.models.thresholds import check_recall
from htla.settings import (
    CompletionConfig,
    ExperimentConfig,
    LearnerConfig,
    SimulatorConfig,
    TuningConfig,
    parse_choices,
)
from htla.settings.prices import Prices
from htla.tables import ReadOptions

log = logging.getLogger(__name__)

Options = Mapping[str, Any]
Run = TypeVar("Run", bound=ActiveRun)


def load_corpus(options: Options, progress: DownloadProgress = lambda *_: None) -> datasets.Corpus:
    simulation = SimulatorConfig.from_options(options)
    data = options["data"]
    if not isinstance(data, str | os.PathLike | pd.DataFrame):
        raise InputError(f"data is a name, a path or a DataFrame, not a {type(data).__name__}.")
    data = data if isinstance(data, pd.DataFrame) else os.fspath(data)
    return datasets.load(data, simulation, progress, ReadOptions.from_options(options))


# Each of these checks its settings first, since the corpus may take long to download.


def build_run(
    options: Options, kind: type[Run], progress: DownloadProgress = lambda *_: None
) -> Run:
    strategies = parse_strategies(options["strategy"])
    if options["jobs"] != 1 or options["scheduler"]:
        require_picklable(strategies)
    plan, config = ExperimentConfig.from_options(options), LearnerConfig.from_options(options)
    prices = Prices.from_options(options)
    # A saving goes back to every seed, where plain rounds finish one before the next.
    splits = Splits(load_corpus(options, progress), keep=1 if kind is ActiveRun else plan.seeds)
    content = splits.corpus.content
    check_shares(config.class_shares, content.classes, content.several)
    check_recall(config.recall, content.classes)
    name, lexicon = options["lexicon"] and os.fspath(options["lexicon"]), None
    if buys_words(strategies):
        lexicon = lexicons.load(splits.corpus, name, progress)
    elif name and not wants_routes(options):
        log.warning("The lexicon is not used, since none of these strategies buys single words.")
    return kind(splits, strategies, plan, config, lexicon, prices)


def wants_routes(options: Options) -> bool:
    return any(options.get(name) is not None for name in ("report", "target", "budget"))


def build_routes(
    options: Options, run: ActiveRun, progress: DownloadProgress = lambda *_: None
) -> RoutesRun:
    """The routes that go with a run. Only a lexicon that was asked for is downloaded."""
    corpus, lexicon = run.splits.corpus, run.lexicon
    if not lexicon and (name := options["lexicon"] or lexicons.at_hand(corpus.spec)):
        lexicon = lexicons.load(corpus, name, progress)
    return RoutesRun(run.splits, run.plan.seed_range, run.config, lexicon, run.prices)


def build_comparison(options: Options, progress: DownloadProgress = lambda *_: None) -> Experiment:
    methods = parse_choices("method", options["method"], METHODS)
    budgets, tuning = parse_budgets(options["pairs"]), TuningConfig.from_options(options)
    plan, config = ExperimentConfig.from_options(options), CompletionConfig.from_options(options)
    splits = Splits(load_corpus(options, progress))
    return comparison(splits, methods, budgets, plan, config, tuning)


def build_sweep(options: Options, progress: DownloadProgress = lambda *_: None) -> Experiment:
    budget = parse_budget(options["pairs"])
    plan, config = ExperimentConfig.from_options(options), CompletionConfig.from_options(options)
    splits = Splits(load_corpus(options, progress))
    axes = grids.sweep_axes(
        (options["param"], options["values"]),
        (options["versus"], options["versus_values"]),
        splits[plan.seed].featurized,
    )
    return sweep(splits, axes, budget, plan, config)


def run_experiment(
    experiment: Experiment, options: Options, on_progress: ProgressCallback = lambda _: None
) -> pd.DataFrame:
    workers = Workers(options["jobs"], options["scheduler"])
    return experiment.run(workers, Cache() if options["cache"] else None, on_progress)
