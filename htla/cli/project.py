"""The `project` command, and its actions."""

import argparse
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from htla.active.strategies import STRATEGIES
from htla.cli import output
from htla.config import ExperimentConfig, LearnerConfig, parse_choices
from htla.datasets.table import read_new_documents, read_table
from htla.errors import InputError
from htla.io.files import AUTO_DETECT, File
from htla.io.records import plural
from htla.io.writing import save, table_bytes
from htla.numerics import BLAS_THREADS
from htla.options import read_options
from htla.projects import advice, batch_import
from htla.projects.file import ProjectFile
from htla.projects.project import Project, create
from htla.projects.state import ProjectSettings, Table, export_table, status_counts

PROGRESS_SECONDS = 3.0


def project(arguments: argparse.Namespace) -> None:
    store = ProjectFile(arguments.path)
    if out := getattr(arguments, "out", None):
        _check_out(store, out, getattr(arguments, "data", None))
    with threadpool_limits(BLAS_THREADS):
        _ACTIONS[arguments.action](Project(store), arguments)


def _new(project: Project, arguments: argparse.Namespace) -> None:
    project.store.require_absent()
    parse_choices("strategy", [arguments.strategy], STRATEGIES)
    config = LearnerConfig.from_options(vars(arguments))
    seed, data = ExperimentConfig(seed=arguments.seed).seed, arguments.data
    settings = ProjectSettings(
        data.name, arguments.strategy, seed, arguments.offer_labelled, config
    )
    create(project.store, read_table(File.from_path(data), read_options(vars(arguments))), settings)
    status = status_counts(project.store.read())
    output.tell(f"Made {project.store.name}. {advice.counts_summary(status)}")
    if not (status["pool"] or status["pairs"]):
        output.tell(
            "Every source document has a label, so none is offered without --offer-labelled."
        )


def _next(project: Project, arguments: argparse.Namespace) -> None:
    batch = project.next_batch(arguments.k, _StageReporter())
    _write(batch, arguments)
    output.tell(advice.batch_summary(batch))


def _add(project: Project, arguments: argparse.Namespace) -> None:
    batch_rows = batch_import.read_batch(
        File.from_path(arguments.file), read_options(vars(arguments))
    )
    imported = project.add(str(arguments.file), batch_rows, arguments.replace)
    output.tell(*(f"Warning: {warning}" for warning in imported.warnings), imported.summary())


def _skip(project: Project, arguments: argparse.Namespace) -> None:
    project.skip(arguments.ids)
    output.tell(f"Skipped {plural(len(set(arguments.ids)), 'document')}.")


def _status(project: Project, arguments: argparse.Namespace) -> None:
    status = project.status(_StageReporter())
    summaries = advice.status_summaries(status)
    if arguments.format == "table":
        print(advice.counts_summary(status), *summaries, sep="\n\n")
        return
    status |= {"more_may_help": advice.more_may_help(status), "reading": " ".join(summaries)}
    output.show(pd.DataFrame([status]), arguments.format)


def _predict(project: Project, arguments: argparse.Namespace) -> None:
    data, options = arguments.data, read_options(vars(arguments))
    new = read_new_documents(File.from_path(data), options) if data else []
    _write(project.predictions(_StageReporter(), new), arguments)


def _export(project: Project, arguments: argparse.Namespace) -> None:
    _write(export_table(project.store.read()), arguments)


_ACTIONS = {
    "new": _new, "next": _next, "add": _add, "skip": _skip, "status": _status,
    "predict": _predict, "export": _export,
}  # fmt: skip


def _write(table: Table, arguments: argparse.Namespace) -> None:
    if arguments.out:
        save(arguments.out, table_bytes(arguments.out.name, *table))
    else:
        output.show(pd.DataFrame(table.rows, columns=table.header), arguments.format)


def _check_out(store: ProjectFile, out: Path, data: Path | None) -> None:
    """Refuse an `--out` that would destroy something paid for, before any work is done."""
    state = store.read()
    table_bytes(out.name, ["id"], [])
    if not os.path.lexists(out):
        output.check_writable(out)
    if not out.is_file():
        return
    file = File.from_path(out)
    if file.content.startswith(b"SQLite format") or (data and data.exists() and out.samefile(data)):
        raise InputError(f"{out} is a project or the input, and is left as it is.")
    batch_rows = []
    with suppress(InputError):  # Then it is no batch.
        batch_rows = batch_import.read_batch(file, AUTO_DETECT)
    stored = {text for versions in state.versions.values() for text in versions}
    if any(row.source and row.target and row.target not in stored for row in batch_rows):
        raise InputError(
            f"{out} holds translations that are not in the project. Add it, or write elsewhere."
        )


class _StageReporter:
    """Prints the stage of a long computation at its start, and then every few seconds."""

    def __init__(self) -> None:
        self._started, self._due = time.monotonic(), 0.0

    def __call__(self, stage: str) -> Callable[..., None]:
        def report(*_: object) -> None:
            if (seconds := time.monotonic() - self._started) >= self._due:
                output.tell(f"{stage}…" + f" ({seconds:.0f} s so far)" * bool(self._due))
                self._due = seconds + PROGRESS_SECONDS

        report()
        return report
