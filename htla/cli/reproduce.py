"""`htla reproduce`."""

import argparse
from collections import defaultdict
from pathlib import Path

import pandas as pd

from htla import datasets
from htla.analysis.comparisons import with_published
from htla.cli import output
from htla.config import PAPER_EXPERIMENTS, ExperimentConfig, TuningConfig, parse_choices
from htla.experiments import published
from htla.experiments.reproduction import paper_experiments, tasks_on_disk
from htla.experiments.splits import Splits
from htla.io.records import to_csv
from htla.io.writing import save
from htla.reporting import html, warnings


def execute(arguments: argparse.Namespace) -> None:
    chosen = parse_choices("experiment", arguments.experiment, PAPER_EXPERIMENTS)
    plan, tuning = ExperimentConfig.from_options(vars(arguments)), TuningConfig(arguments.tuning)
    tasks = parse_choices("task", arguments.data or tasks_on_disk(), published.TASKS)
    out: Path = arguments.out
    output.check_writable(out / "report.html")
    output.tell(f"Running {', '.join(tasks)}: {len(tasks)} of the paper's {len(published.TASKS)}.")

    sections, all_records = [], defaultdict(list)
    for spec in tasks:
        with output.download_bar() as progress:
            splits = Splits(datasets.load(spec, progress=progress))
        records = {}
        for name, experiment in paper_experiments(splits, chosen, tasks, plan, tuning):
            records[name] = output.run_with_progress(experiment, arguments, f"{spec}, {name}:")
            all_records[name].append(records[name])
            save(out / f"{name}.csv", to_csv(pd.concat(all_records[name])).encode())
        sections.append(html.reproduction_section(splits.corpus, records))
        save(out / "report.html", html.reproduction_report(sections).encode())

    if comparisons := all_records["methods"]:
        tables = pd.concat(map(with_published, comparisons))
        save(out / "tables.csv", to_csv(tables).encode())
        as_table = arguments.format == "table"
        output.show(tables.loc[:, :"published"] if as_table else tables, arguments.format)
        output.tell(*warnings.of_comparison(pd.concat(comparisons, ignore_index=True)))
    else:
        output.show(pd.DataFrame(), arguments.format)
    output.tell(f"Open {out / 'report.html'}. It says how this data differs from the paper's.")
