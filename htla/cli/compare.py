"""Compare DMMC with the paper's five baselines, on the same random pairs."""

import argparse

import pandas as pd

from htla.cli import shared, studies
from htla.methods import EVERY_METHOD, EXTRAS, METHODS
from htla.settings import Parameters, Tuning, chosen
from htla.studies import notices, published, rankings
from htla.studies.budgets import parse_budgets
from htla.studies.comparison import BUDGETS, comparison
from htla.studies.splits import Splits


def configure(parser: shared.Parser) -> None:
    shared.add_data(parser)
    parser.add_argument(
        "--method",
        default=",".join(METHODS),
        help=f"with commas (%(default)s). Others: {', '.join(EXTRAS)}",
    )
    parser.add_argument("--pairs", default=BUDGETS, help="how many, with commas (%(default)s)")
    shared.add_options(parser, Tuning.options().items())
    studies.add_seeds(parser)
    shared.add_options(parser, Parameters.options().items())
    studies.add_execution(parser)
    shared.add_format(parser)


def execute(arguments: argparse.Namespace) -> None:
    methods, budgets = (
        chosen("method", arguments.method, EVERY_METHOD),
        parse_budgets(arguments.pairs),
    )
    plan, parameters = studies.read_seeds(arguments), studies.read_parameters(arguments, Parameters)
    tuning = shared.read_options(arguments, Tuning)
    corpus = shared.read_corpus(arguments)
    batch = comparison(Splits(corpus), methods, budgets, plan, parameters, tuning)
    records = studies.perform(batch, arguments)

    if arguments.format == "table":
        studies.print_heading(corpus, records)
        _print_means(records, corpus.spec)
    else:
        shared.show(records, arguments.format)
    for notice in notices.of_comparison(records):
        shared.tell(notice)


def _print_means(records: pd.DataFrame, spec: str) -> None:
    print(rankings.table_caption(records), "", sep="\n")
    shared.show(rankings.method_table(records), "table")
    if reading := rankings.comparison_reading(records):
        print(f"\n{reading}")
    if spec in published.TASKS:
        print(f"\n{published.difference(spec, records.iloc[0])}")
