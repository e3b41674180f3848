"""`htla compare`."""

import argparse

from htla.cli import output
from htla.experiments import published
from htla.options import build_comparison
from htla.reporting import comparison_text, warnings


def execute(arguments: argparse.Namespace) -> None:
    with output.download_bar() as progress:
        experiment = build_comparison(vars(arguments), progress)
    output.warn_of_unused_kernel(arguments)
    records, corpus = output.run_with_progress(experiment, arguments), experiment.splits.corpus

    if arguments.format == "table":
        output.print_heading(corpus, records)
        print(comparison_text.table_caption(records), "", sep="\n")
        output.show(comparison_text.method_table(records), "table")
        if summary := comparison_text.comparison_summary(records):
            print(f"\n{summary}")
        if corpus.spec in published.TASKS:
            print(f"\n{published.difference(corpus.spec, records.iloc[0])}")
    else:
        output.show(records, arguments.format)
    output.tell(*warnings.of_comparison(records))
