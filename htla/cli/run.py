"""Buy translations round by round, and print each strategy's accuracy."""

import argparse
from pathlib import Path

from tqdm import tqdm

from htla.active.strategies import STRATEGIES
from htla.cli import shared, studies
from htla.config import ExperimentConfig, LearnerConfig, SimulatorConfig, parse_choices
from htla.errors import InputError
from htla.experiments.active_run import active_rounds, run_findings
from htla.experiments.engine.cache import Cache
from htla.experiments.engine.executors import HERE
from htla.experiments.splits import PROVENANCE, Splits
from htla.reporting import summaries, warnings

TABLE_FIELDS = [
    "strategy", "seed", "round", "pairs", "words", "accuracy", "converged", "seconds", "picks",
]  # fmt: skip
SETTINGS = [
    "k",
    "mu",
    "lam",
    "rank",
    *PROVENANCE,
    "solver",
    "kernel",
    "model",
    "encoder",
    "pay",
    "without",
]


def configure(parser: shared.Parser) -> None:
    shared.add_data(parser)
    parser.add_argument(
        "--strategy", default=",".join(STRATEGIES), help="with commas (%(default)s)"
    )
    shared.add_options(
        parser, [*ExperimentConfig.options().items(), *LearnerConfig.options().items()]
    )
    parser.add_argument(
        "--summary",
        action="store_true",
        help="print means over seeds, with the gain over random and the translations saved",
    )
    parser.add_argument(
        "--report", type=Path, metavar="FILE.html", help="also write a report that opens offline"
    )
    studies.add_execution(parser, cache=False)
    shared.add_format(parser)


def execute(arguments: argparse.Namespace) -> None:
    strategies = parse_choices("strategy", arguments.strategy, STRATEGIES)
    plan = shared.read_options(arguments, ExperimentConfig)
    parameters = studies.read_parameters(arguments, LearnerConfig, selecting="mmd" in strategies)
    adaptive, report = arguments.summary or arguments.report, arguments.report
    if adaptive and studies.read_execution(arguments) != HERE:
        raise InputError(
            "--summary and --report extend random as its results come in, "
            "so they take no --jobs or --scheduler."
        )
    simulation = shared.read_options(arguments, SimulatorConfig)
    corpus = shared.read_corpus(arguments)
    if report:
        if report.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"A report's name must end in .html, unlike {report}.")
        shared.check_writable(report)
    as_table = arguments.format == "table"

    if adaptive:
        cache = Cache() if arguments.cache else None
        with tqdm(unit=" fits", leave=False, disable=None) as bar:
            found = run_findings(corpus, strategies, plan, parameters, cache, bar.update)
        records = found.records
    else:
        batch = active_rounds(Splits(corpus), strategies, plan, parameters)
        records = studies.perform(batch, arguments)
    if report:
        # Imported here, so that a plain run never loads Plotly.
        from htla.reporting import run_report as reports

        run = reports.Run(corpus, simulation, strategies, plan, parameters)
        shared.write(report, reports.report(run, found))
        shared.tell(f"Wrote {report}.")

    results = records[TABLE_FIELDS] if as_table else records
    if arguments.summary:
        results = found.summary()
        if not (as_table or records.empty):
            results = results.assign(**records.iloc[0][SETTINGS])
    if as_table and not records.empty:
        studies.print_heading(corpus, records)
    shared.show(results, arguments.format)
    if as_table and (reading := summaries.curve_summary(records)):
        print(f"\n{reading}")
    for notice in warnings.of_rounds(records, plan.rounds):
        shared.tell(notice)
