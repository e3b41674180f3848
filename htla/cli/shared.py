"""The flags and the output that several commands share."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import pandas as pd
from tqdm import tqdm

from htla import datasets
from htla.config import Config, Option, SimulatorConfig
from htla.datasets.corpus import Row
from htla.datasets.download import DownloadProgress
from htla.errors import InputError
from htla.io.delimited import DELIMITERS
from htla.io.files import AUTO_DETECT, ReadOptions
from htla.io.records import to_csv, to_json, to_table

Group = TypeVar("Group", bound=Config)

FORMATS = {"table": to_table, "csv": to_csv, "json": to_json}
DATA_HELP = "a pair that `htla corpora` lists, or the path of a table"


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def _number_or(word: str, text: str) -> float | None:
    try:
        return None if text == word else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is neither a number nor {word}") from None


def add_options(parser: Parser, options: Iterable[tuple[str, Option]]) -> None:
    for name, option in options:
        default = option.unset if option.default is None else option.default
        about = f"{option.title}. {option.help}"
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            default=option.default,
            help=about if default is False else f"{about} Default: {default}.",
            **_reading(option),
        )


def _reading(option: Option) -> dict[str, Any]:
    if option.default is False:
        return {"action": "store_true"}
    if option.choices:
        return {"choices": option.choices}
    if option.whole:
        return {"type": int, "metavar": "N"}
    optional = option.default is None
    return {"type": partial(_number_or, option.unset) if optional else float, "metavar": "X"}


def read_options(arguments: argparse.Namespace, group: type[Group]) -> Group:
    return group(**{name: getattr(arguments, name) for name in group.options()})


def add_data(parser: Parser) -> None:
    parser.add_argument("--data", default=datasets.DEFAULT, help=f"{DATA_HELP} (%(default)s)")
    add_hints(parser)
    add_options(parser, SimulatorConfig.options().items())


def add_hints(parser: Parser) -> None:
    group = parser.add_argument_group("for a file that leaves these open")
    group.add_argument("--encoding", help="such as cp1251 or shift_jis")
    group.add_argument("--delimiter", help=f"one character, or {', '.join(DELIMITERS)}")
    group.add_argument("--sheet", help="the title of one of a workbook's sheets")
    group.add_argument("--columns", help="other names, as in source=English,target=German")


def read_hints(arguments: argparse.Namespace) -> ReadOptions:
    columns = []
    for entry in arguments.columns.split(",") if arguments.columns else []:
        ours, equals, theirs = (part.strip() for part in entry.partition("="))
        if not equals or ours not in (*Row._fields, "text"):
            raise InputError(f"--columns takes entries like source=English, not {entry!r}.")
        columns.append((ours, theirs))
    delimiter = (DELIMITERS | {r"\t": "\t"}).get(arguments.delimiter, arguments.delimiter)
    return ReadOptions(arguments.encoding, delimiter, arguments.sheet, tuple(columns))


def add_format(parser: Parser) -> None:
    parser.add_argument("--format", choices=FORMATS, default="table")


def show(records: pd.DataFrame, format_: str) -> None:
    sys.stdout.write(FORMATS[format_](records))


def write(path: Path, text: str, mode: str = "w") -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(mode, encoding="utf-8", newline="") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"Could not write {path}: {error.strerror}.") from None


def check_writable(path: Path) -> None:
    """Before hours go into what it is to hold."""
    existed = os.path.lexists(path)
    write(path, "", mode="a")
    if not existed:
        path.unlink()


def tell(message: str) -> None:
    print(f"htla: {message}", file=sys.stderr)


def read_corpus(arguments: argparse.Namespace) -> datasets.Corpus:
    """What the flags of `add_data` ask for."""
    return load_corpus(
        arguments.data, read_options(arguments, SimulatorConfig), read_hints(arguments)
    )


def load_corpus(
    spec: str, simulation: SimulatorConfig, read_options: ReadOptions = AUTO_DETECT
) -> datasets.Corpus:
    with downloading() as progress:
        return datasets.load(spec, simulation, progress, read_options)


@contextmanager
def downloading() -> Iterator[DownloadProgress]:
    bar: tqdm | None = None

    def progress(name: str, done: int, total: int | None) -> None:
        nonlocal bar
        if bar is None:
            bar = tqdm(unit="B", unit_scale=True, leave=False)
        bar.desc, bar.total = name[-40:], total
        bar.update(done - bar.n)

    try:
        yield progress
    finally:
        if bar is not None:
            bar.close()
