"""Learn how to weight words from many small tasks, and test that against five baselines."""

import argparse
from pathlib import Path

from threadpoolctl import threadpool_limits

from htla.cli import shared, studies
from htla.config import SamplingConfig, parse_choices
from htla.datasets import topics
from htla.errors import InputError
from htla.experiments import weighting
from htla.experiments.splits import Splits
from htla.numerics import BLAS_THREADS
from htla.reporting import weighting_text
from htla.term_weighting.classifiers import CLASSIFIERS, LEARNED_FORMS
from htla.term_weighting.learning import learn

MOST_TASKS = 100_000


def configure(parser: shared.Parser) -> None:
    kinds = "r52, sib200:eng_Latn and the like, sim:en, or a table with the columns label and text"
    parser.add_argument("--data", default=topics.DEFAULT, help=f"{kinds} (%(default)s)")
    parser.add_argument(
        "--learn-on", metavar="DATA", help="another corpus to learn on (half of the topics)"
    )
    shared.add_hints(parser)
    parser.add_argument("--method", default=",".join(CLASSIFIERS), help="with commas (%(default)s)")
    parser.add_argument(
        "--tasks", type=int, default=weighting.TASKS, metavar="N", help="test tasks (%(default)s)"
    )
    shared.add_options(parser, SamplingConfig.options().items())
    parser.add_argument(
        "--save", type=Path, metavar="FILE.json", help="also save the first seed's learned g"
    )
    studies.add_seeds(parser)
    studies.add_execution(parser)
    shared.add_format(parser)


def execute(arguments: argparse.Namespace) -> None:
    methods, plan = (
        parse_choices("method", arguments.method, CLASSIFIERS),
        studies.read_seeds(arguments),
    )
    sampling, read_options = (
        shared.read_options(arguments, SamplingConfig),
        shared.read_hints(arguments),
    )
    if not 1 <= arguments.tasks <= MOST_TASKS:
        raise InputError(f"tasks must be from 1 to {MOST_TASKS:,}, not {arguments.tasks}.")
    forms = [name for name in LEARNED_FORMS if name in methods]
    if arguments.save:
        if not forms or arguments.save.suffix.lower() != ".json":
            raise InputError("--save takes a .json file, and needs linear or kernel in --method.")
        shared.check_writable(arguments.save)
    with shared.downloading() as progress:
        corpus = topics.load(arguments.data, progress, read_options)
        if arguments.learn_on:
            corpus = topics.learning_on(
                topics.load(arguments.learn_on, progress, read_options), corpus
            )
    splits = Splits(corpus)
    batch = weighting.weighting_comparison(splits, methods, [sampling], plan, arguments.tasks)
    records = studies.perform(batch, arguments)

    if arguments.save:
        drawn = weighting.sample_tasks(splits, sampling, plan.seed, 1)
        with threadpool_limits(BLAS_THREADS):
            g = learn(drawn.learning, forms[-1], sampling.penalty, by_ngrams=drawn.taught.by_ngrams)
        g.save(arguments.save)
        shared.tell(f"Wrote the {forms[-1]} g to {arguments.save}.")
    if arguments.format != "table":
        shared.show(records, arguments.format)
        return
    print(f"{corpus.title}; digest {corpus.content.digest}.\n{corpus.credit}\n")
    print(weighting_text.caption(records), "", sep="\n")
    shared.show(weighting_text.table(records), "table")
    print(f"\n{weighting_text.summary(records)}")
