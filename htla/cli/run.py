"""Buy translations round by round, and print each strategy's accuracy."""

import argparse

from tqdm import tqdm

from htla.cli import shared, studies
from htla.errors import InputError
from htla.selection import STRATEGIES
from htla.settings import Parameters, Plan, Simulation, chosen
from htla.studies import notices, readings
from htla.studies.execution import HERE
from htla.studies.runs import active_rounds, run_summary
from htla.studies.splits import PROVENANCE, Splits

TABLE_FIELDS = [
    "strategy", "seed", "round", "pairs", "words", "accuracy", "converged", "seconds", "picks",
]  # fmt: skip
SETTINGS = ["k", "mu", "lam", "rank", *PROVENANCE, "solver", "kernel"]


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
    studies.add_execution(parser, cache=False)
    shared.add_format(parser)


def execute(arguments: argparse.Namespace) -> None:
    strategies = chosen("strategy", arguments.strategy, STRATEGIES)
    plan = shared.read_options(arguments, Plan)
    parameters = studies.read_parameters(arguments, selecting="mmd" in strategies)
    if arguments.summary and (arguments.cache or studies.read_execution(arguments) != HERE):
        raise InputError(
            "--summary extends random as its results come in, so it takes no "
            "--jobs, --scheduler or --cache."
        )
    corpus = shared.load_corpus(arguments.data, shared.read_options(arguments, Simulation))
    as_table = arguments.format == "table"

    if arguments.summary:
        with tqdm(unit=" fits", leave=False, disable=None) as bar:
            records, results = run_summary(corpus, strategies, plan, parameters, bar.update)
        if not (as_table or records.empty):
            results = results.assign(**records.iloc[0][SETTINGS])
    else:
        batch = active_rounds(Splits(corpus), strategies, plan, parameters)
        records = studies.perform(batch, arguments)
        results = records[TABLE_FIELDS] if as_table else records

    if as_table and not records.empty:
        studies.print_heading(corpus, records)
    shared.show(results, arguments.format)
    if as_table and (reading := readings.curve_reading(records)):
        print(f"\n{reading}")
    for notice in notices.of_rounds(records, plan.rounds):
        shared.tell(notice)
