"""Vary one of DMMC's parameters, or two, and print the accuracy at each value."""

import argparse

import pandas as pd

from htla.analysis.comparisons import sweep_means
from htla.cli import shared, studies
from htla.config import CompletionConfig
from htla.experiments import grids
from htla.experiments.splits import Splits, parse_budget
from htla.experiments.sweep import BUDGET, sweep
from htla.reporting import comparison_text, warnings

_VALUES = (
    f"numbers with commas, or a grid: {grids.DEFAULT_GRID} or {grids.PAPER_GRID} (%(default)s)"
)


def configure(parser: shared.Parser) -> None:
    shared.add_data(parser)
    parser.add_argument("--param", choices=grids.OPTIONS, required=True, help="what to vary")
    parser.add_argument("--values", default=grids.DEFAULT_GRID, help=_VALUES)
    parser.add_argument("--versus", choices=grids.OPTIONS, help="a second one, for a heat map")
    parser.add_argument(
        "--versus-values", default=grids.DEFAULT_GRID, metavar="VALUES", help=_VALUES
    )
    parser.add_argument("--pairs", default=BUDGET, help="how many, or all (%(default)s)")
    studies.add_seeds(parser)
    shared.add_options(parser, CompletionConfig.options().items())
    studies.add_execution(parser)
    shared.add_format(parser)


def execute(arguments: argparse.Namespace) -> None:
    budget = parse_budget(arguments.pairs)
    plan, parameters = (
        studies.read_seeds(arguments),
        studies.read_parameters(arguments, CompletionConfig),
    )
    corpus = shared.read_corpus(arguments)
    splits = Splits(corpus)
    featurized = splits[plan.seed].featurized
    asked = (arguments.param, arguments.values), (arguments.versus, arguments.versus_values)
    batch = sweep(splits, grids.sweep_axes(*asked, featurized), budget, plan, parameters)
    for param, values in asked:
        if values == grids.PAPER_GRID:
            shared.tell(grids.scale_note(param, featurized))
    records = studies.perform(batch, arguments)

    if arguments.format == "table":
        studies.print_heading(corpus, records)
        _print_means(records)
    else:
        shared.show(records, arguments.format)
    for notice in warnings.of_sweep(records):
        shared.tell(notice)


def _print_means(records: pd.DataFrame) -> None:
    first = records.iloc[0]
    means = sweep_means(records, crossed=pd.notna(first["versus"]))
    # Three decimals would show most of these as zero.
    for name in means.columns.intersection(["value", "versus_value", "mmd", "solution_rank"]):
        means[name] = means[name].map("{:.3g}".format if "value" not in name else "{:g}".format)
    names = {"value": first["param"], "versus_value": first["versus"]}
    shared.show(means.drop(columns="zero").rename(columns=names), "table")
    if reading := comparison_text.sweep_summary(records):
        print(f"\n{reading}")
