"""Label your own documents, with a person translating."""

import argparse
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from htla.active.strategies import STRATEGIES
from htla.cli import shared
from htla.config import ExperimentConfig, LearnerConfig
from htla.datasets.table import read_new_documents, read_table
from htla.errors import InputError
from htla.io.files import AUTO_DETECT, File
from htla.io.records import counted
from htla.io.writing import as_file, save
from htla.numerics import BLAS_THREADS
from htla.projects import advice, batch_import
from htla.projects.file import ProjectFile
from htla.projects.project import Project, create
from htla.projects.state import LEARNER_OPTIONS, ProjectSettings, Table, export_table, status_counts

BEAT_SECONDS = 3.0

Action = Callable[[Project, argparse.Namespace], None]


def configure(parser: shared.Parser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    def action(
        name: str, act: Action, *, reads: bool = False, writes: bool = False
    ) -> shared.Parser:
        own: shared.Parser = actions.add_parser(name, help=act.__doc__, description=act.__doc__)
        own.add_argument("path", type=Path, metavar="PATH", help="the project's file")
        own.set_defaults(act=act)
        if writes:
            about = "a .csv, .tsv, .xlsx or .jsonl file to write (standard output)"
            own.add_argument("--out", type=Path, metavar="FILE", help=about)
            own.add_argument(
                "--format", choices=shared.FORMATS, default="csv", help="without --out"
            )
        if reads:
            shared.add_hints(own)
        return own

    new = action("new", _new, reads=True)
    new.add_argument("--data", type=Path, required=True, metavar="TABLE", help="your documents")
    new.add_argument("--strategy", choices=STRATEGIES, default=ProjectSettings("").strategy)
    new.add_argument(
        "--offer-labelled", action="store_true", help="let labelled documents be translated too"
    )
    options = ExperimentConfig.options() | LearnerConfig.options()
    shared.add_options(new, [(name, options[name]) for name in ("seed", *LEARNER_OPTIONS)])
    action("next", _next, writes=True).add_argument(
        "--k", type=int, metavar="N", help=f"how many (as last time, or {ExperimentConfig.k})"
    )
    add = action("add", _add, reads=True)
    add.add_argument("file", type=Path, metavar="FILE", help="the batch, with targets filled in")
    add.add_argument("--replace", action="store_true", help="take new versions of translations")
    action("skip", _skip).add_argument("ids", nargs="+", metavar="ID")
    shared.add_format(action("status", _status))
    action("predict", _predict, reads=True, writes=True).add_argument(
        "--data", type=Path, metavar="TABLE", help="new documents, in a column named target"
    )
    action("export", _export, writes=True)


def execute(arguments: argparse.Namespace) -> None:
    project = Project(ProjectFile(arguments.path))
    if out := getattr(arguments, "out", None):
        _check_out(project.store, out, getattr(arguments, "data", None))
    with threadpool_limits(BLAS_THREADS):
        arguments.act(project, arguments)


def _new(project: Project, arguments: argparse.Namespace) -> None:
    """Make a project from a table. It never overwrites."""
    project.store.require_absent()
    config = LearnerConfig(**{name: getattr(arguments, name) for name in LEARNER_OPTIONS})
    seed, data = ExperimentConfig(seed=arguments.seed).seed, arguments.data
    terms = ProjectSettings(data.name, arguments.strategy, seed, arguments.offer_labelled, config)
    create(project.store, read_table(File.at(data), shared.read_hints(arguments)), terms)
    status = status_counts(project.store.read())
    shared.tell(f"Made {project.store.name}. {advice.counts_summary(status)}")
    if not (status["pool"] or status["pairs"]):
        shared.tell(
            "Every source document has a label, so none is offered without --offer-labelled."
        )


def _next(project: Project, arguments: argparse.Namespace) -> None:
    """Write the documents to translate next."""
    batch = project.next_batch(arguments.k, _Progress())
    _deliver(batch, arguments)
    shared.tell(advice.batch_summary(batch))


def _add(project: Project, arguments: argparse.Namespace) -> None:
    """Take a batch back, whole or in part."""
    answers = batch_import.read_batch(File.at(arguments.file), shared.read_hints(arguments))
    receipt = project.add(str(arguments.file), answers, arguments.replace)
    for line in (*(f"Warning: {each}" for each in receipt.warnings), receipt.reading()):
        shared.tell(line)


def _skip(project: Project, arguments: argparse.Namespace) -> None:
    """Never offer these documents again."""
    project.skip(arguments.ids)
    shared.tell(f"Skipped {counted(len(set(arguments.ids)), 'document')}.")


def _status(project: Project, arguments: argparse.Namespace) -> None:
    """Show what is bought, and whether more is likely to help."""
    status = project.status(_Progress())
    readings = advice.status_summaries(status)
    if arguments.format == "table":
        print(advice.counts_summary(status), *readings, sep="\n\n")
        return
    status |= {"more_may_help": advice.more_may_help(status), "reading": " ".join(readings)}
    shared.show(pd.DataFrame([status]), arguments.format)


def _predict(project: Project, arguments: argparse.Namespace) -> None:
    """Label the target documents, or new ones."""
    data, read_options = arguments.data, shared.read_hints(arguments)
    new = read_new_documents(File.at(data), read_options) if data else []
    _deliver(project.predictions(_Progress(), new), arguments)


def _export(project: Project, arguments: argparse.Namespace) -> None:
    """Give everything back as a table."""
    _deliver(export_table(project.store.read()), arguments)


def _deliver(table: Table, arguments: argparse.Namespace) -> None:
    if arguments.out:
        save(arguments.out, as_file(arguments.out.name, *table))
    else:
        shared.show(pd.DataFrame(table.rows, columns=table.header), arguments.format)


def _check_out(store: ProjectFile, out: Path, data: Path | None) -> None:
    """Before any work, and so that writing it destroys nothing that was paid for."""
    state = store.read()
    as_file(out.name, ["id"], [])
    if not os.path.lexists(out):
        shared.check_writable(out)
    if not out.is_file():
        return
    file = File.at(out)
    if file.content.startswith(b"SQLite format") or (data and data.exists() and out.samefile(data)):
        raise InputError(f"{out} is a project or the input, and is left as it is.")
    answers = []
    with suppress(InputError):  # Then it is no batch.
        answers = batch_import.read_batch(file, AUTO_DETECT)
    kept = {text for versions in state.versions.values() for text in versions}
    if any(answer.source and answer.target and answer.target not in kept for answer in answers):
        raise InputError(
            f"{out} holds translations that are not in the project. Add it, or write elsewhere."
        )


class _Progress:
    """A line at the start, and then every few seconds."""

    def __init__(self) -> None:
        self._started, self._due = time.monotonic(), 0.0

    def __call__(self, stage: str) -> Callable[..., None]:
        def beat(*_: object) -> None:
            if (seconds := time.monotonic() - self._started) >= self._due:
                shared.tell(f"{stage}…" + f" ({seconds:.0f} s so far)" * bool(self._due))
                self._due = seconds + BEAT_SECONDS

        beat()
        return beat
