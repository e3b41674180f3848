"""What the commands that run a long study share: workers, the cache, progress and headings."""

import argparse
import sys
import warnings
from typing import TypeVar

import pandas as pd
from tqdm import tqdm

from htla.cli import shared
from htla.config import CompletionConfig, ExperimentConfig
from htla.datasets import Corpus
from htla.experiments.engine.cache import Cache
from htla.experiments.engine.executors import Execution
from htla.experiments.engine.experiment import Experiment
from htla.reporting.summaries import progress_summary

Group = TypeVar("Group", bound=CompletionConfig)


def add_seeds(parser: shared.Parser) -> None:
    shared.add_options(
        parser, [(name, ExperimentConfig.options()[name]) for name in ("seed", "seeds")]
    )


def read_seeds(arguments: argparse.Namespace) -> ExperimentConfig:
    return ExperimentConfig(seed=arguments.seed, seeds=arguments.seeds)


def read_parameters(
    arguments: argparse.Namespace, group: type[Group], *, selecting: bool = False
) -> Group:
    """`selecting` says that the `mmd` strategy is there to use the kernel."""
    parameters = shared.read_options(arguments, group)
    if (parameters.kernel, parameters.solver) == ("rbf", "factored") and not selecting:
        shared.tell("--kernel rbf changes nothing here: the factored solver is always linear.")
    return parameters


def add_execution(parser: shared.Parser, *, cache: bool = True) -> None:
    parser.add_argument(
        "--jobs", type=int, default=1, metavar="N", help="processes to use; -1 is all cores (1)"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="a Dask cluster to compute on")
    parser.add_argument(
        "--cache",
        action=argparse.BooleanOptionalAction,
        default=cache,
        help=f"keep results on disk, so that a stopped study resumes ({'on' if cache else 'off'})",
    )


def read_execution(arguments: argparse.Namespace) -> Execution:
    return Execution(arguments.jobs, arguments.scheduler)


def perform(batch: Experiment, arguments: argparse.Namespace, title: str = "") -> pd.DataFrame:
    # Stopping a study makes joblib complain of the tasks that were under way.
    warnings.filterwarnings("ignore", r"\d+ tasks ", module="joblib")
    # A log gets a line now and then, where a terminal gets a moving bar.
    wait = 0.2 if sys.stderr.isatty() else 30
    with tqdm(
        total=batch.progress().total,
        bar_format="{percentage:3.0f}% |{bar:20}| {desc}",
        leave=False,
        delay=wait,
        mininterval=wait,
        miniters=1,
    ) as bar:

        def show() -> None:
            progress = batch.progress()
            bar.desc = f"{title} {progress_summary(progress)}".strip()
            bar.update(progress.done - bar.n)

        try:
            cache = Cache() if arguments.cache else None
            return batch.run(read_execution(arguments), cache, on_result=show)
        except KeyboardInterrupt:
            bar.close()
            if arguments.cache:
                done, total, _ = batch.progress()
                shared.tell(f"Stopped with {done:,} of {total:,} done. The same command resumes.")
            raise


def print_heading(corpus: Corpus, records: pd.DataFrame) -> None:
    first = records.iloc[0]
    print(
        f"{corpus.title}: {first['labelled']:,} labelled, {first['pool']:,} pool and "
        f"{first['target']:,} target documents; digest {first['digest']}.\n{corpus.credit}\n"
    )
