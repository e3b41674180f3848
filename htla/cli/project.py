"""The `project` command, and its actions."""

import argparse
import shlex
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from htla.active.strategies import STRATEGIES
from htla.cli import output
from htla.config import ExperimentConfig, LearnerConfig, parse_choices
from htla.datasets.table import read_new_documents, read_table
from htla.errors import InputError
from htla.io.files import File
from htla.io.records import plural
from htla.io.saving import check_writable, is_replaceable, mark_replaceable, save
from htla.io.writing import table_bytes
from htla.numerics import BLAS_THREADS
from htla.options import read_options
from htla.projects import advice, edits
from htla.projects.batch_import import holds_unadded_work, read_batch, unoffered_notice
from htla.projects.file import ProjectFile
from htla.projects.project import Project, create
from htla.projects.state import ProjectSettings, Table, export_table, history_table, status_counts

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
    documents = read_table(File.from_path(data), read_options(vars(arguments)))
    output.warn(*documents.notices)
    create(project.store, documents.rows, settings)
    status = status_counts(project.store.read())
    output.tell(f"Made {project.store.name}. {advice.counts_summary(status)}", documents.summary())
    if not (status["pool"] or status["pairs"]):
        output.tell(
            "Every source document has a label, so none is offered without --offer-labelled."
        )


def _next(project: Project, arguments: argparse.Namespace) -> None:
    batch = project.next_batch(arguments.k, _StageReporter())
    _write(batch, arguments)
    output.tell(advice.batch_summary(batch))


def _add(project: Project, arguments: argparse.Namespace) -> None:
    file = File.from_path(arguments.file)
    batch = read_batch(file, read_options(vars(arguments)))
    try:
        result, addition = edits.add(project.store, batch, arguments.replace)
    except InputError:
        output.warn(*batch.notices)  # One of them may be the cause.
        raise
    if not result.notices:
        mark_replaceable(arguments.file, file.content)
    output.warn(*result.notices)
    if result.unoffered:
        undo = f"`htla project withdraw {shlex.quote(project.store.name)} {addition}` undoes this."
        output.warn(f"{unoffered_notice(file.name, result.unoffered)} {undo}")
    output.tell(result.summary())


def _withdraw(project: Project, arguments: argparse.Namespace) -> None:
    if arguments.batch:
        output.tell(edits.withdraw_batch(project.store, undo=arguments.undo))
    else:
        output.tell(edits.withdraw(project.store, arguments.addition, undo=arguments.undo))


def _history(project: Project, arguments: argparse.Namespace) -> None:
    header, rows = history_table(project.store.read())
    output.show(pd.DataFrame(rows, columns=header), arguments.format)


def _skip(project: Project, arguments: argparse.Namespace) -> None:
    edits.skip(project.store, arguments.ids, undo=arguments.undo)
    count = plural(len(set(arguments.ids)), "document")
    output.tell(f"Back in the pool: {count}." if arguments.undo else f"Skipped {count}.")


def _status(project: Project, arguments: argparse.Namespace) -> None:
    status = project.status(_StageReporter())
    summaries = advice.status_summaries(status)
    if arguments.format == "table":
        print(advice.counts_summary(status), *summaries, sep="\n\n")
        return
    status |= {"more_may_help": advice.more_may_help(status), "reading": " ".join(summaries)}
    output.show(pd.DataFrame([status]), arguments.format)


def _predict(project: Project, arguments: argparse.Namespace) -> None:
    new = []
    if arguments.data:
        documents = read_new_documents(
            File.from_path(arguments.data), read_options(vars(arguments))
        )
        output.warn(*documents.notices)
        new = documents.rows
    _write(project.predictions(_StageReporter(), new), arguments)


def _export(project: Project, arguments: argparse.Namespace) -> None:
    _write(export_table(project.store.read()), arguments)


_ACTIONS = {
    "new": _new, "next": _next, "add": _add, "skip": _skip, "status": _status,
    "predict": _predict, "export": _export, "withdraw": _withdraw, "history": _history,
}  # fmt: skip


def _write(table: Table, arguments: argparse.Namespace) -> None:
    if arguments.out:
        save(arguments.out, table_bytes(arguments.out.name, *table))
    else:
        output.show(pd.DataFrame(table.rows, columns=table.header), arguments.format)


def _check_out(store: ProjectFile, out: Path, data: Path | None) -> None:
    """Refuse an `--out` that holds something paid for, before any work is done."""
    state = store.read()
    table_bytes(out.name, ["id"], [])
    check_writable(out, data)
    if out.is_file() and not is_replaceable(out) and holds_unadded_work(state, File.from_path(out)):
        raise InputError(
            f"{out} holds translations that are not in the project, and is left as it is. "
            "Add it, or write elsewhere."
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
