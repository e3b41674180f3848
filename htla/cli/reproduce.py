"""Run the paper's three experiments on those of its corpora that are on disk."""

import argparse
from collections import defaultdict
from pathlib import Path

import pandas as pd

from htla import corpora
from htla.cli import shared, studies
from htla.settings import Tuning, chosen
from htla.studies import notices, published, rankings, reproduction
from htla.studies.formats import to_csv
from htla.studies.splits import Splits


def configure(parser: shared.Parser) -> None:
    parser.add_argument("--data", help="the paper's tasks, with commas (all that are on disk)")
    parser.add_argument(
        "--experiment", default=",".join(reproduction.EXPERIMENTS), help="with commas (%(default)s)"
    )
    parser.add_argument(
        "--out", type=Path, default=Path("reproduction"), help="the folder to write (%(default)s)"
    )
    shared.add_options(parser, Tuning.options().items())
    studies.add_seeds(parser)
    studies.add_execution(parser)
    shared.add_format(parser)


def execute(arguments: argparse.Namespace) -> None:
    # Imported here, so that the other commands never load Plotly.
    from htla.charts import reproduction as report

    experiments = chosen("experiment", arguments.experiment, reproduction.EXPERIMENTS)
    plan, tuning = studies.read_seeds(arguments), shared.read_options(arguments, Tuning)
    tasks = chosen("task", arguments.data or reproduction.tasks_on_disk(), published.TASKS)
    out: Path = arguments.out
    shared.check_writable(out / "report.html")
    shared.tell(f"Running {', '.join(tasks)}: {len(tasks)} of the paper's {len(published.TASKS)}.")

    sections, gathered = [], defaultdict(list)
    for spec in tasks:
        splits, found = Splits(shared.load_corpus(spec, corpora.UNCHANGED)), {}
        for name, batch in reproduction.parts(splits, experiments, tasks, plan, tuning):
            found[name] = studies.perform(batch, arguments, f"{spec}, {name}:")
            gathered[name].append(found[name])
            shared.write(out / f"{name}.csv", to_csv(pd.concat(gathered[name])))
        sections.append(report.section(splits.corpus, found))
        shared.write(out / "report.html", report.page(sections))

    if "methods" in gathered:
        tables = pd.concat(map(rankings.beside_published, gathered["methods"]))
        shared.write(out / "tables.csv", to_csv(tables))
        as_table = arguments.format == "table"
        shared.show(tables.loc[:, :"published"] if as_table else tables, arguments.format)
        for notice in notices.of_comparison(pd.concat(gathered["methods"], ignore_index=True)):
            shared.tell(notice)
    else:
        shared.show(pd.DataFrame(), arguments.format)
    shared.tell(f"Open {out / 'report.html'}. It says how this data differs from the paper's.")
