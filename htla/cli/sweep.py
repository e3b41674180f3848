"""Vary one of DMMC's parameters, or two, and print the accuracy at each value."""

import argparse

import pandas as pd

from htla.cli import shared, studies
from htla.settings import Parameters
from htla.studies import axes, notices, rankings
from htla.studies.budgets import parse_budget
from htla.studies.splits import Splits
from htla.studies.sweep import BUDGET, sweep

_VALUES = f"numbers with commas, or a grid: {axes.OURS} or {axes.PAPER} (%(default)s)"


def configure(parser: shared.Parser) -> None:
    shared.add_data(parser)
    parser.add_argument("--param", choices=axes.OPTIONS, required=True, help="what to vary")
    parser.add_argument("--values", default=axes.OURS, help=_VALUES)
    parser.add_argument("--versus", choices=axes.OPTIONS, help="a second one, for a heat map")
    parser.add_argument("--versus-values", default=axes.OURS, metavar="VALUES", help=_VALUES)
    parser.add_argument("--pairs", default=BUDGET, help="how many, or all (%(default)s)")
    studies.add_seeds(parser)
    shared.add_options(parser, Parameters.options().items())
    studies.add_execution(parser)
    shared.add_format(parser)


def execute(arguments: argparse.Namespace) -> None:
    budget = parse_budget(arguments.pairs)
    plan, parameters = studies.read_seeds(arguments), studies.read_parameters(arguments, Parameters)
    corpus = shared.read_corpus(arguments)
    splits = Splits(corpus)
    groundwork = splits[plan.seed].groundwork
    asked = (arguments.param, arguments.values), (arguments.versus, arguments.versus_values)
    batch = sweep(splits, axes.one_or_two(*asked, groundwork), budget, plan, parameters)
    for param, values in asked:
        if values == axes.PAPER:
            shared.tell(axes.scale_note(param, groundwork))
    records = studies.perform(batch, arguments)

    if arguments.format == "table":
        studies.print_heading(corpus, records)
        _print_means(records)
    else:
        shared.show(records, arguments.format)
    for notice in notices.of_sweep(records):
        shared.tell(notice)


def _print_means(records: pd.DataFrame) -> None:
    first = records.iloc[0]
    means = rankings.sweep_means(records, crossed=pd.notna(first["versus"]))
    # Three decimals would show most of these as zero.
    for name in means.columns.intersection(["value", "versus_value", "mmd", "solution_rank"]):
        means[name] = means[name].map("{:.3g}".format if "value" not in name else "{:g}".format)
    names = {"value": first["param"], "versus_value": first["versus"]}
    shared.show(means.drop(columns="zero").rename(columns=names), "table")
    if reading := rankings.sweep_reading(records):
        print(f"\n{reading}")
