"""Compare DMMC with the paper's five baselines, on the same random pairs."""

import argparse

import pandas as pd

from htla.cli import shared, studies
from htla.config import CompletionConfig, TuningConfig, parse_choices
from htla.experiments import published
from htla.experiments.comparison import BUDGETS, comparison
from htla.experiments.splits import Splits, parse_budgets
from htla.models.methods import EXTRA_METHODS, METHODS, PAPER_METHODS
from htla.reporting import comparison_text, warnings


def configure(parser: shared.Parser) -> None:
    shared.add_data(parser)
    parser.add_argument(
        "--method",
        default=",".join(PAPER_METHODS),
        help=f"with commas (%(default)s). Others: {', '.join(EXTRA_METHODS)}",
    )
    parser.add_argument("--pairs", default=BUDGETS, help="how many, with commas (%(default)s)")
    shared.add_options(parser, TuningConfig.options().items())
    studies.add_seeds(parser)
    shared.add_options(parser, CompletionConfig.options().items())
    studies.add_execution(parser)
    shared.add_format(parser)


def execute(arguments: argparse.Namespace) -> None:
    methods, budgets = (
        parse_choices("method", arguments.method, METHODS),
        parse_budgets(arguments.pairs),
    )
    plan, parameters = (
        studies.read_seeds(arguments),
        studies.read_parameters(arguments, CompletionConfig),
    )
    tuning = shared.read_options(arguments, TuningConfig)
    corpus = shared.read_corpus(arguments)
    batch = comparison(Splits(corpus), methods, budgets, plan, parameters, tuning)
    records = studies.perform(batch, arguments)

    if arguments.format == "table":
        studies.print_heading(corpus, records)
        _print_means(records, corpus.spec)
    else:
        shared.show(records, arguments.format)
    for notice in warnings.of_comparison(records):
        shared.tell(notice)


def _print_means(records: pd.DataFrame, spec: str) -> None:
    print(comparison_text.table_caption(records), "", sep="\n")
    shared.show(comparison_text.method_table(records), "table")
    if reading := comparison_text.comparison_summary(records):
        print(f"\n{reading}")
    if spec in published.TASKS:
        print(f"\n{published.difference(spec, records.iloc[0])}")
