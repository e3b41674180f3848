"""Buy translations round by round, and print each strategy's accuracy."""

import argparse
from collections.abc import Sequence

import pandas as pd
from tqdm import tqdm

from htla.cli import shared
from htla.corpora import Corpus
from htla.selection import STRATEGIES, parse_strategies
from htla.settings import Parameters, Plan, Simulation
from htla.studies import readings
from htla.studies.runs import run_rounds, run_summary

TABLE_FIELDS = [
    "strategy", "seed", "round", "pairs", "words", "accuracy", "converged", "seconds", "picks",
]  # fmt: skip
PROVENANCE = ["k", "mu", "lam", "rank", "data", "simulated", "digest", "labelled", "pool", "target"]


def configure(parser: shared.Parser) -> None:
    shared.add_data(parser)
    parser.add_argument(
        "--strategy", default=",".join(STRATEGIES), help="with commas (%(default)s)"
    )
    shared.add_options(parser, [*Plan.options().items(), *Parameters.options().items()])
    parser.add_argument(
        "--summary",
        action="store_true",
        help="print means over seeds, with the gain over random and the translations saved",
    )
    shared.add_format(parser)


def execute(arguments: argparse.Namespace) -> None:
    strategies = parse_strategies(arguments.strategy)
    plan = shared.read_options(arguments, Plan)
    parameters = shared.read_options(arguments, Parameters)
    corpus = shared.load_corpus(arguments.data, shared.read_options(arguments, Simulation))
    as_table = arguments.format == "table"

    if arguments.summary:
        with tqdm(unit=" fits", leave=False, disable=None) as bar:
            records, results = run_summary(corpus, strategies, plan, parameters, bar.update)
        if not (as_table or records.empty):
            results = results.assign(**records.iloc[0][PROVENANCE])
    else:
        with tqdm(total=plan.seeds, unit="seed", leave=False, disable=None) as bar:
            records = run_rounds(corpus, strategies, plan, parameters, bar.update)
        results = records[TABLE_FIELDS] if as_table else records

    if as_table and not records.empty:
        print(*_heading(corpus, records), "", sep="\n")
    shared.show(results, arguments.format)
    if as_table and (reading := readings.curve_reading(records)):
        print(f"\n{reading}")
    for notice in readings.notices(records, plan.rounds):
        shared.tell(notice)


def _heading(corpus: Corpus, records: pd.DataFrame) -> Sequence[str]:
    first = records.iloc[0]
    return (
        f"{corpus.title}: {first['labelled']:,} labelled, {first['pool']:,} pool and "
        f"{first['target']:,} target documents; digest {first['digest']}.",
        corpus.credit,
    )
