"""`htla sweep`."""

import argparse

import pandas as pd

from htla.analysis.comparisons import sweep_means
from htla.cli import output
from htla.config import PAPER_GRID
from htla.experiments import grids
from htla.options import build_sweep
from htla.reporting import comparison_text, warnings


def execute(arguments: argparse.Namespace) -> None:
    with output.download_bar() as progress:
        experiment = build_sweep(vars(arguments), progress)
    output.warn_of_unused_kernel(arguments)
    axes = (arguments.param, arguments.values), (arguments.versus, arguments.versus_values)
    for param, values in axes:
        if values == PAPER_GRID:
            output.tell(grids.scale_note(param, experiment.splits[arguments.seed].featurized))
    records = output.run_with_progress(experiment, arguments)

    if arguments.format == "table":
        output.print_heading(experiment.splits.corpus, records)
        _print_means(records)
    else:
        output.show(records, arguments.format)
    output.tell(*warnings.of_sweep(records))


def _print_means(records: pd.DataFrame) -> None:
    first = records.iloc[0]
    means = sweep_means(records, crossed=pd.notna(first["versus"]))
    # Three decimals would show most of these as zero.
    for name in means.columns.intersection(["value", "versus_value", "mmd", "solution_rank"]):
        means[name] = means[name].map("{:.3g}".format if "value" not in name else "{:g}".format)
    names = {"value": first["param"], "versus_value": first["versus"]}
    output.show(means.drop(columns="zero").rename(columns=names), "table")
    if summary := comparison_text.sweep_summary(records):
        print(f"\n{summary}")
