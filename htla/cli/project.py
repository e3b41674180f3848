"""The `project` command, and its actions."""

import argparse
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from htla import keywords
from htla.active.strategies import TRANSLATION_STRATEGIES
from htla.cli import output
from htla.cli.messages import with_flags
from htla.datasets import language_files
from htla.datasets.table import NEW_DOCUMENTS, TABLE, Documents, parse_rows, parse_table
from htla.datasets.words import gatitos
from htla.datasets.words.glossary import GLOSSARY, parse_glossary
from htla.errors import InputError, Message
from htla.numerics import BLAS_THREADS
from htla.projects import advice, buying, documents, edits, history, recall_text
from htla.projects.batch_import import unchecked_summary
from htla.projects.comparison import ImportOptions
from htla.projects.file import ProjectFile
from htla.projects.glossaries import GlossaryFile, free_dictionary
from htla.projects.project import Project
from htla.projects.returned_sheets import BATCH, parse_batch, unadded_work
from htla.projects.scoring import score
from htla.projects.state import ProjectSettings, ProjectState, typical_texts
from htla.projects.tables import Table, class_table, confusion_table, export_table
from htla.reporting.route_text import price_list
from htla.settings import (
    ExperimentConfig,
    LearnerConfig,
    format_shares,
    parse_choices,
)
from htla.settings.prices import BUDGET, Prices
from htla.tables import AUTO_DETECT, File, ReadOptions, Schema, read
from htla.tables.records import to_table
from htla.tables.saving import check_writable, is_replaceable, mark_replaceable, save
from htla.tables.writing import table_bytes
from htla.wording import first_few, plural

PROGRESS_SECONDS = 3.0
ENOUGH_PAIRS = 60  # A smaller pool is worth a word.


def project(arguments: argparse.Namespace) -> None:
    store = ProjectFile(arguments.path)
    if arguments.action != "new" and not os.path.isfile(store.path):  # noqa: PTH113
        raise InputError(f"{store.name} is no project file. `htla project new` makes one.")
    if out := getattr(arguments, "out", None):
        _check_out(store, out, getattr(arguments, "data", None))
    with threadpool_limits(BLAS_THREADS):
        _ACTIONS[arguments.action](Project(store), arguments)


def _new(project: Project, arguments: argparse.Namespace) -> None:
    project.store.require_absent()
    parse_choices("strategy", [arguments.strategy], TRANSLATION_STRATEGIES)
    config, prices = (
        LearnerConfig.from_options(vars(arguments)),
        Prices.from_options(vars(arguments)),
    )
    BUDGET.check("budget", arguments.budget)
    seed, new_classes = ExperimentConfig(seed=arguments.seed).seed, arguments.new_class
    if arguments.data and not (arguments.source or arguments.target):
        table = parse_table(read(arguments.data, TABLE, _options(arguments)))
        first, offer, _ = documents.Start.from_table(table, new_classes)
    elif arguments.source and arguments.target and not arguments.data:
        first, offer, _ = documents.Start.from_files(_read_files(arguments, Schema()), new_classes)
    else:
        raise InputError("Give either --source and --target, or --data.")
    output.warn(*first.notices)
    title, offer = (arguments.data or arguments.target).name, offer or arguments.offer_labelled
    settings = ProjectSettings(
        title, arguments.strategy, seed, offer, config, arguments.table_labels, first.several
    )._replace(prices=prices, budget=arguments.budget)
    glossary = _read_glossary(arguments.glossary, typical_texts(first.rows))
    documents.create(project.store, first.rows, settings, glossary)
    state = project.store.read()
    output.tell(f"Made {project.store.name}. {advice.counts_summary(state)}", first.summary())
    output.tell(_prices(state), *filter(None, [advice.free_start(state)]))
    if (
        not (offer or settings.buys_words)
        and state.pool_size() + len(state.translations) < ENOUGH_PAIRS
    ):
        output.tell(
            "Few source documents lack a label, and the others are offered for translation only "
            "after `htla project set --offer-labelled`."
        )


def _prices(state: ProjectState) -> str:
    return f"Prices: {price_list(state.prices)}. {buying.spending_summary(state)}"


def _options(arguments: argparse.Namespace) -> ReadOptions:
    return ReadOptions.from_options(vars(arguments))


def _read_files(arguments: argparse.Namespace, known: Schema) -> list[Documents]:
    paths = {side: path for side in language_files.SIDES if (path := getattr(arguments, side))}
    return language_files.read_files(paths, _options(arguments), known)


def _read_glossary(
    path: Path | None, like: Sequence[str], options: ReadOptions | None = None
) -> GlossaryFile | None:
    if not path:
        return None
    name, colon, code = str(path).partition(":")
    if name == gatitos.NAME and (colon or not path.exists()):
        with output.download_bar() as progress:
            return free_dictionary(code, progress)
    try:
        cells, notices = parse_glossary(
            read(path, GLOSSARY._replace(like=like), options or AUTO_DETECT)
        )
    except InputError as error:
        names_a_flag = with_flags(error) != str(error)
        alone = " Flags for reading reach a glossary only if it comes alone, with `extend`."
        raise InputError(error, alone if names_a_flag and not options else "") from None
    output.warn(*notices)
    return GlossaryFile(str(path), cells)


def _extend(project: Project, arguments: argparse.Namespace) -> None:
    known = project.store.read().expecting(Schema())
    if not ((files := _read_files(arguments, known)) or arguments.glossary):
        raise InputError("Give --source, --target or both, or --glossary.")
    options = None if files else _options(arguments)
    glossary = _read_glossary(arguments.glossary, known.like, options)
    summary, notices, _ = documents.extend(
        project.store, files, glossary, arguments.new_class, replace=arguments.replace
    )
    output.warn(*notices)
    output.tell(Message(summary, " ", advice.counts_summary(project.store.read())))


def _set(project: Project, arguments: argparse.Namespace) -> None:
    given = vars(arguments)
    changes = {n: each.read(given[n]) for n, each in keywords.CHANGEABLE.items() if n in given}
    if changes["several_labels"] is None:  # The dashboard's flag of that name gave its default.
        del changes["several_labels"]
    if "strategy" in changes:
        parse_choices("strategy", [changes["strategy"]], TRANSLATION_STRATEGIES)
    edits.configure(project.store, **changes)
    settings = (state := project.store.read()).settings
    output.tell(
        f"Class shares: {format_shares(settings.learner.class_shares) or 'none given'}. "
        f"The table's target labels: {settings.table_labels}. Labelled documents are "
        f"{'' if settings.offer_labelled else 'not '}offered for translation. "
        f"Strategy: {settings.strategy}. "
        f"Labels a document: {'several' if state.several else 'one'}. "
        f"Recall: {format_shares(settings.learner.recall) or 'none asked for'}.",
        _prices(state),
    )
    if changes.get("recall") and state.is_taught:
        scored = project.score(_StageReporter())
        output.tell(recall_text.cost_summary(scored, len(state.targets)))
        output.warn(*recall_text.doubts(scored))


def _label(project: Project, arguments: argparse.Namespace) -> None:
    sample = edits.draw_sample(project.store, arguments.k)
    _write(sample, arguments)
    classes = f" The classes: {first_few(sample.classes, 50)}." if sample.rows else ""
    output.tell(advice.sample_summary(project.store.read()) + classes)


def _next(project: Project, arguments: argparse.Namespace) -> None:
    batch = project.next_batch(arguments.k, _StageReporter())
    _write(batch, arguments)
    output.tell(advice.batch_summary(state := project.store.read(), batch))
    if "example" in batch.header:
        output.tell(advice.GLOSSARY_HELP)
    output.tell(*filter(None, [advice.first_sample(state)]))


def _add(project: Project, arguments: argparse.Namespace) -> None:
    file = File.from_path(arguments.file)
    schema = project.store.read().expecting(BATCH)
    batch = parse_batch(read(file, schema, _options(arguments)))
    flags = {name: getattr(arguments, name) for name in ("replace", "random", "checked", "trust")}
    options = ImportOptions(new_classes=arguments.new_class, **flags)
    try:
        result, _ = edits.add(project.store, batch, options)
    except InputError:
        output.warn(*batch.notices)  # One of them may be the cause.
        raise
    if not (result.notices or "predicted" in batch.columns):
        mark_replaceable(arguments.file, file.content)
    output.warn(*result.notices)
    output.tell(result.summary)
    if result.unchecked:
        output.tell(unchecked_summary(result.unchecked))


def _withdraw(project: Project, arguments: argparse.Namespace) -> None:
    if arguments.batch:
        output.tell(edits.withdraw_batch(project.store, undo=arguments.undo))
    else:
        output.tell(history.withdraw(project.store, arguments.addition, undo=arguments.undo))


def _history(project: Project, arguments: argparse.Namespace) -> None:
    output.show(history.history_table(project.store.read()).frame(), arguments.format)


def _skip(project: Project, arguments: argparse.Namespace) -> None:
    edits.skip(project.store, arguments.ids, undo=arguments.undo)
    count = plural(len(set(arguments.ids)), "document")
    output.tell(f"No longer skipped: {count}." if arguments.undo else f"Skipped {count}.")


def _status(project: Project, arguments: argparse.Namespace) -> None:
    status = project.status(reporter := _StageReporter()) | project.returns(reporter)
    state = project.latest.state
    summaries = list(map(with_flags, advice.status_summaries(state, status)))
    if arguments.format != "table":
        status |= {"more_may_help": advice.more_may_help(status), "reading": " ".join(summaries)}
        next_purchase = buying.next_purchase(state, status)
        status |= {"advice": next_purchase.action, "buy": next_purchase.buy}
        output.show(pd.DataFrame([status]), arguments.format)
        return
    print(advice.counts_summary(state), _prices(state), *summaries, sep="\n\n")
    if status["curve"]:
        print("\nThe score as the money was spent, on the labels that you have now:")
        print(to_table(buying.curve_table(state, status)), end="")
    if status["scored"]:
        print(f"\n{to_table(class_table(status))}")
    if status["confusion"]:
        print(
            "The confusion matrix, with a row for each true class and a column for each predicted:"
        )
        confusion = confusion_table(status)
        numbers = range(1, len(confusion) + 1)
        names = [f"{number}. {name}" for number, name in zip(numbers, confusion.index, strict=True)]
        print(pd.DataFrame(confusion.to_numpy(), names, numbers).to_string())


def _predict(project: Project, arguments: argparse.Namespace) -> None:
    new = []
    if arguments.data:
        schema = project.store.read().expecting(NEW_DOCUMENTS)
        others = parse_rows(read(arguments.data, schema, _options(arguments)))
        output.warn(*others.notices)
        new = others.rows
    predictions = project.predictions(_StageReporter(), new)
    _write(predictions, arguments)
    output.tell(advice.review_summary(predictions.frame()))
    state, scored = project.latest.state, score(project.latest)
    if not new and (cost := recall_text.cost_summary(scored, len(state.targets))):
        output.tell(cost)
    output.warn(*advice.prediction_warnings(state, scored))


def _export(project: Project, arguments: argparse.Namespace) -> None:
    _write(export_table(project.store.read()), arguments)


_ACTIONS = {
    "new": _new, "next": _next, "add": _add, "skip": _skip, "status": _status,
    "predict": _predict, "export": _export, "withdraw": _withdraw, "history": _history,
    "label": _label, "extend": _extend, "set": _set,
}  # fmt: skip


def _write(table: Table, arguments: argparse.Namespace) -> None:
    if arguments.out:
        save(arguments.out, table.file(arguments.out.name))
    else:
        output.show(table.frame(), arguments.format)


def _check_out(store: ProjectFile, out: Path, data: Path | None) -> None:
    """Refuse an `--out` that holds something paid for, before any work is done."""
    state = store.read()
    table_bytes(out.name, ["id"], [])
    check_writable(out, data)
    if (
        out.is_file()
        and not is_replaceable(out)
        and (work := unadded_work(state, File.from_path(out)))
    ):
        raise InputError(
            f"{out} holds {work} that are not in the project, and is left as it is. "
            "Add it, or write elsewhere."
        )


class _StageReporter:
    """Prints the stage of a long computation at its start, and then every few seconds."""

    def __init__(self) -> None:
        self._started, self._due = time.monotonic(), 0.0

    def __call__(self, stage: str) -> Callable[..., None]:
        def report(*_: object) -> None:
            if (seconds := time.monotonic() - self._started) >= self._due:
                output.tell(f"{stage}… ({seconds:.0f} s so far)" if self._due else f"{stage}…")
                self._due = seconds + PROGRESS_SECONDS

        report()
        return report
