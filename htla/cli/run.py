"""`htla run`."""

import argparse

from htla.analysis.saving_run import SavingRun
from htla.cli import output
from htla.config import SimulatorConfig
from htla.errors import InputError
from htla.experiments.active_run import ActiveRun
from htla.experiments.splits import PROVENANCE
from htla.io.writing import save
from htla.options import build_run
from htla.reporting import summaries, warnings

TABLE_FIELDS = [
    "strategy", "seed", "round", "pairs", "words", "accuracy", "converged", "seconds", "picks",
]  # fmt: skip
SUMMARY_SETTINGS = [
    "k", "mu", "lam", "rank", *PROVENANCE, "solver", "kernel", "model", "encoder", "pay", "without",
]  # fmt: skip


def execute(arguments: argparse.Namespace) -> None:
    report_path, as_table = arguments.report, arguments.format == "table"
    kind = SavingRun if arguments.summary or report_path else ActiveRun
    with output.download_bar() as progress:
        run = build_run(vars(arguments), kind, progress)
    if "mmd" not in run.strategies:
        output.warn_of_unused_kernel(arguments)
    if report_path:
        if report_path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"A report's name must end in .html, unlike {report_path}.")
        output.check_writable(report_path)

    records = output.run_with_progress(run, arguments)
    if isinstance(run, SavingRun):
        result = run.result()
        records = result.records
    if report_path:
        from htla.reporting.html import run_report  # A plain run needs no Plotly.

        assert isinstance(run, SavingRun)
        save(report_path, run_report(run, SimulatorConfig.from_options(vars(arguments))).encode())
        output.tell(f"Wrote {report_path}.")

    shown = records[TABLE_FIELDS] if as_table else records
    if arguments.summary:
        shown = result.summary()
        if not (as_table or records.empty):
            shown = shown.assign(**records.iloc[0][SUMMARY_SETTINGS])
    if as_table and not records.empty:
        output.print_heading(run.splits.corpus, records)
    output.show(shown, arguments.format)
    if as_table and (summary := summaries.curve_summary(records)):
        print(f"\n{summary}")
    output.tell(*warnings.of_rounds(records, run.plan.rounds))
