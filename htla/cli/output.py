"""What the commands print and write: records, messages, progress and files."""

import argparse
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd
from tqdm import tqdm

from htla.cli.messages import with_flags
from htla.compute.experiment import Experiment
from htla.compute.progress import Progress
from htla.datasets import Corpus
from htla.datasets.download import DownloadProgress
from htla.datasets.words.lexicons import Lexicon
from htla.errors import Message
from htla.options import run_experiment
from htla.tables.records import to_csv, to_json, to_table


def show(records: pd.DataFrame, format_: str) -> None:
    sys.stdout.write({"table": to_table, "csv": to_csv, "json": to_json}[format_](records))


def tell(*messages: str) -> None:
    for message in messages:
        print(f"htla: {with_flags(message)}", file=sys.stderr)


def warn(*notices: str) -> None:
    tell(*(Message("Warning: ", notice) for notice in notices))


def print_heading(corpus: Corpus, records: pd.DataFrame, lexicon: Lexicon | None = None) -> None:
    first, credits = records.iloc[0], [each.credit for each in (corpus, lexicon) if each]
    print(
        f"{corpus.title}: {first['labelled']:,} labelled, {first['pool']:,} pool and "
        f"{first['target']:,} target documents; digest {first['digest']}.",
        *credits,
        "",
        sep="\n",
    )


def warn_of_unused_kernel(arguments: argparse.Namespace) -> None:
    if (arguments.kernel, arguments.solver) == ("rbf", "factored"):
        tell("--kernel rbf changes nothing here: the factored solver is always linear.")


@contextmanager
def download_bar() -> Iterator[DownloadProgress]:
    """A callback that shows a bar, from the first byte that is downloaded."""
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


def run_with_progress(
    experiment: Experiment, arguments: argparse.Namespace, title: str = ""
) -> pd.DataFrame:
    # A log gets a line now and then, where a terminal gets a moving bar.
    interval = 0.2 if sys.stderr.isatty() else 30
    layout = "{percentage:3.0f}% |{bar:20}| {desc}"
    bar = tqdm(bar_format=layout, leave=False, delay=interval, mininterval=interval, miniters=1)

    def show_progress(progress: Progress) -> None:
        bar.desc, bar.total = f"{title} {progress}".strip(), progress.total
        bar.update(progress.done - bar.n)

    # As an exception, so that the workers are stopped and tidied up after.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with bar:
            return run_experiment(experiment, vars(arguments), show_progress)
    except (KeyboardInterrupt, SystemExit):
        if arguments.cache:
            done, total, _ = experiment.progress()
            tell(f"Stopped with {done:,} of {total:,} done. The same command resumes.")
        raise
