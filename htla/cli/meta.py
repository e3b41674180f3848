"""`htla meta`."""

import argparse

from threadpoolctl import threadpool_limits

from htla.cli import output
from htla.config import ExperimentConfig, SamplingConfig, parse_choices
from htla.datasets import topics
from htla.errors import InputError
from htla.experiments import weighting
from htla.experiments.splits import Splits
from htla.numerics import BLAS_THREADS
from htla.options import read_options
from htla.reporting import weighting_text
from htla.term_weighting.classifiers import CLASSIFIERS, LEARNED_FORMS
from htla.term_weighting.learning import learn

MAX_TASKS = 100_000


def execute(arguments: argparse.Namespace) -> None:
    options = vars(arguments)
    methods = parse_choices("method", arguments.method, CLASSIFIERS)
    plan, sampling = ExperimentConfig.from_options(options), SamplingConfig.from_options(options)
    if not 1 <= arguments.tasks <= MAX_TASKS:
        raise InputError(f"tasks must be from 1 to {MAX_TASKS:,}, not {arguments.tasks}.")
    forms = [name for name in LEARNED_FORMS if name in methods]
    if arguments.save:
        if not forms or arguments.save.suffix.lower() != ".json":
            raise InputError("--save takes a .json file, and needs linear or kernel in --method.")
        output.check_writable(arguments.save)
    with output.download_bar() as progress:
        corpus = topics.load(arguments.data, progress, read_options(options))
        if arguments.learn_on:
            other = topics.load(arguments.learn_on, progress, read_options(options))
            corpus = topics.with_learning_corpus(other, corpus)
    splits = Splits(corpus)
    experiment = weighting.weighting_comparison(splits, methods, [sampling], plan, arguments.tasks)
    records = output.run_with_progress(experiment, arguments)

    if arguments.save:
        sample = weighting.sample_tasks(splits, sampling, plan.seed, 1)
        with threadpool_limits(BLAS_THREADS):
            g = learn(
                sample.learning,
                forms[-1],
                sampling.penalty,
                by_ngrams=sample.learning_corpus.by_ngrams,
            )
        g.save(arguments.save)
        output.tell(f"Wrote the {forms[-1]} g to {arguments.save}.")
    if arguments.format != "table":
        output.show(records, arguments.format)
        return
    print(f"{corpus.title}; digest {corpus.content.digest}.\n{corpus.credit}\n")
    print(weighting_text.caption(records), "", sep="\n")
    output.show(weighting_text.table(records), "table")
    print(f"\n{weighting_text.summary(records)}")
