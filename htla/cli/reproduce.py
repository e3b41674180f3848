"""Run the paper's three experiments on those of its corpora that are on disk."""

import argparse
from collections import defaultdict
from pathlib import Path

import pandas as pd

from htla import datasets
from htla.analysis.comparisons import beside_published
from htla.cli import shared, studies
from htla.config import TuningConfig, parse_choices
from htla.experiments import published, reproduction
from htla.experiments.splits import Splits
from htla.io.records import to_csv
from htla.reporting import warnings


def configure(parser: shared.Parser) -> None:
    parser.add_argument("--data", help="the paper's tasks, with commas (all that are on disk)")
    parser.add_argument(
        "--experiment", default=",".join(reproduction.EXPERIMENTS), help="with commas (%(default)s)"
    )
    parser.add_argument(
        "--out", type=Path, default=Path("reproduction"), help="the folder to write (%(default)s)"
    )
    shared.add_options(parser, TuningConfig.options().items())
    studies.add_seeds(parser)
    studies.add_execution(parser)
    shared.add_format(parser)


def execute(arguments: argparse.Namespace) -> None:
    # Imported here, so that the other commands never load Plotly.
    from htla.reporting import reproduction_report as report

    experiments = parse_choices("experiment", arguments.experiment, reproduction.EXPERIMENTS)
    plan, tuning = studies.read_seeds(arguments), shared.read_options(arguments, TuningConfig)
    tasks = parse_choices("task", arguments.data or reproduction.tasks_on_disk(), published.TASKS)
    out: Path = arguments.out
    shared.check_writable(out / "report.html")
    shared.tell(f"Running {', '.join(tasks)}: {len(tasks)} of the paper's {len(published.TASKS)}.")

    sections, gathered = [], defaultdict(list)
    for spec in tasks:
        splits, found = Splits(shared.load_corpus(spec, datasets.DEFAULT_SIMULATION)), {}
        for name, batch in reproduction.parts(splits, experiments, tasks, plan, tuning):
            found[name] = studies.perform(batch, arguments, f"{spec}, {name}:")
            gathered[name].append(found[name])
            shared.write(out / f"{name}.csv", to_csv(pd.concat(gathered[name])))
        sections.append(report.section(splits.corpus, found))
        shared.write(out / "report.html", report.page(sections))

    if "methods" in gathered:
        tables = pd.concat(map(beside_published, gathered["methods"]))
        shared.write(out / "tables.csv", to_csv(tables))
        as_table = arguments.format == "table"
        shared.show(tables.loc[:, :"published"] if as_table else tables, arguments.format)
        for notice in warnings.of_comparison(pd.concat(gathered["methods"], ignore_index=True)):
            shared.tell(notice)
    else:
        shared.show(pd.DataFrame(), arguments.format)
    shared.tell(f"Open {out / 'report.html'}. It says how this data differs from the paper's.")
