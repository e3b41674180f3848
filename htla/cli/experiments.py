"""The commands that run an experiment: `run`, `compare`, `sweep`, `meta` and `reproduce`."""

import argparse
from collections import defaultdict
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from htla import datasets, keywords
from htla.analysis.curves import RESULT_FIELDS, WORD_FIELDS, Curves
from htla.analysis.means import metric_of, summary_of, sweep_means
from htla.analysis.routes import Routes
from htla.cli import output
from htla.compute.splits import Splits
from htla.datasets import topics
from htla.errors import InputError
from htla.experiments import few_shot, grids, published
from htla.experiments.active_run import ActiveRun
from htla.experiments.reproduction import paper_experiments, tasks_on_disk
from htla.experiments.saving_run import SavingRun
from htla.experiments.variations import runs_of, variations
from htla.numerics import BLAS_THREADS
from htla.options import build_comparison, build_routes, build_run, build_sweep, wants_routes
from htla.reporting import comparison_text, html, round_text, route_text, warnings, weighting_text
from htla.reporting.explorer import explorer_file
from htla.settings import (
    PAPER_EXPERIMENTS,
    PAPER_GRID,
    ExperimentConfig,
    SamplingConfig,
    SimulatorConfig,
    TuningConfig,
    parse_choices,
)
from htla.settings.prices import Goal
from htla.tables import ReadOptions
from htla.tables.records import to_csv
from htla.tables.saving import check_writable, save
from htla.weighting.classifiers import CLASSIFIERS, LEARNED_FORMS
from htla.weighting.learning import learn

TABLE_FIELDS = [
    "strategy", "seed", "round", "pairs", "words", "accuracy", "macro_f1", "converged", "seconds",
    "picks",
]  # fmt: skip


def run(arguments: argparse.Namespace) -> None:
    options, metric, by_cost = vars(arguments), arguments.metric, arguments.axis == "cost"
    simulation, goal = SimulatorConfig.from_options(options), Goal.from_options(options)
    kind = SavingRun if arguments.summary or arguments.report else ActiveRun
    with output.download_bar() as progress:
        experiment = build_run(options, kind, progress)
        routes_run = build_routes(options, experiment, progress) if wants_routes(options) else None
    if "mmd" not in experiment.strategies:
        output.warn_of_unused_kernel(arguments)
    _check_html_files(arguments)
    varied = variations(experiment) if arguments.explore else {}

    rounds, answer = experiment.plan.rounds, list[str]()
    curves = Curves(output.run_with_progress(experiment, arguments), rounds, metric)
    if routes_run:
        records = output.run_with_progress(routes_run, arguments, "The routes:")
        answer = _answer(Routes(records, experiment.prices, goal, metric))
        if isinstance(experiment, SavingRun) and arguments.report:
            report = html.run_report(experiment, routes_run, goal, simulation, metric, by_cost)
            _write(arguments.report, report)
    if varied:
        others = [each for each in runs_of(varied) if each is not experiment]
        for number, other in enumerate(others, start=1):
            output.run_with_progress(other, arguments, f"Setting {number} of {len(others)}:")
        _write(arguments.explore, explorer_file(experiment, varied, simulation, metric, by_cost))
    shown = records = curves.records  # A saving runs random further.
    if arguments.summary:
        shown = summary_of(curves.extended, lambda each: Curves(each, rounds).summary())
    if arguments.format == "table":
        added = [name for name in WORD_FIELDS if experiment.lexicon and name in shown]
        added += ["labels", "money"] if records["labels"].any() else ["money"]
        if not records.empty:
            output.print_heading(experiment.splits.corpus, records, experiment.lexicon)
        fields = [name for name in shown if name in (*RESULT_FIELDS, "macro_f1")]
        output.show(shown[(fields if arguments.summary else TABLE_FIELDS) + added], "table")
        reading = round_text.summary(curves, with_saving=kind is SavingRun)
        for paragraph in filter(None, [reading, answer]):
            print("", *paragraph, sep="\n")
    else:
        output.show(shown, arguments.format)
        output.tell(*answer)
    output.tell(*warnings.of_rounds(records, arguments.rounds))


def _answer(routes: Routes) -> list[str]:
    prices = f"That is at {route_text.price_list(routes.prices)}."
    sentences = [*route_text.statement(routes), prices] if routes.curves else []
    return [*sentences, *warnings.of_routes(routes)]


def _check_html_files(arguments: argparse.Namespace) -> None:
    paths = [path for path in (arguments.report, arguments.explore) if path]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("--report and --explore write different files, so give them two names.")
    for path in paths:
        if path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"A report's name must end in .html, unlike {path}.")
        check_writable(path, arguments.data, arguments.lexicon)


def _write(path: Path, page: str) -> None:
    save(path, page.encode())
    output.tell(f"Wrote {path}.")


def compare(arguments: argparse.Namespace) -> None:
    with output.download_bar() as progress:
        experiment = build_comparison(vars(arguments), progress)
    output.warn_of_unused_kernel(arguments)
    records, corpus = output.run_with_progress(experiment, arguments), experiment.splits.corpus

    if arguments.format == "table":
        output.print_heading(corpus, records)
        print(comparison_text.table_caption(records), "", sep="\n")
        output.show(comparison_text.method_table(records), "table")
        if summary := comparison_text.comparison_summary(records):
            print(f"\n{summary}")
        if corpus.spec in published.TASKS:
            print(f"\n{published.difference(corpus.spec, records.iloc[0])}")
    else:
        output.show(records, arguments.format)
    output.tell(*warnings.of_comparison(records))


def sweep(arguments: argparse.Namespace) -> None:
    with output.download_bar() as progress:
        experiment = build_sweep(vars(arguments), progress)
    output.warn_of_unused_kernel(arguments)
    axes = (arguments.param, arguments.values), (arguments.versus, arguments.versus_values)
    for param, values in axes:
        if values == PAPER_GRID:
            output.tell(grids.scale_note(param, experiment.splits[arguments.seed].featurized))
    records = output.run_with_progress(experiment, arguments)

    if arguments.format == "table":
        output.print_heading(experiment.splits.corpus, records)
        _print_means(records)
    else:
        output.show(records, arguments.format)
    output.tell(*warnings.of_fits(records))


def _print_means(records: pd.DataFrame) -> None:
    first = records.iloc[0]
    means = sweep_means(records, crossed=pd.notna(first["versus"]))
    # Three decimals would show most of these as zero.
    for name in means.columns.intersection(["value", "versus_value", "mmd", "solution_rank"]):
        means[name] = means[name].map("{:.3g}".format if "value" not in name else "{:g}".format)
    names = {
        "accuracy": metric_of(records),
        "value": first["param"],
        "versus_value": first["versus"],
    }
    output.show(means.drop(columns="zero").rename(columns=names), "table")
    if summary := comparison_text.sweep_summary(records):
        print(f"\n{summary}")


def meta(arguments: argparse.Namespace) -> None:
    options = vars(arguments)
    methods = parse_choices("method", arguments.method, CLASSIFIERS)
    plan, sampling = ExperimentConfig.from_options(options), SamplingConfig.from_options(options)
    keywords.TASKS.check("tasks", arguments.tasks)
    forms = [name for name in LEARNED_FORMS if name in methods]
    if arguments.save:
        if not forms or arguments.save.suffix.lower() != ".json":
            raise InputError("--save takes a .json file, and needs linear or kernel in --method.")
        check_writable(arguments.save, arguments.data, arguments.learn_on)
    with output.download_bar() as progress:
        corpus = topics.load(arguments.data, progress, ReadOptions.from_options(options))
        if arguments.learn_on:
            other = topics.load(arguments.learn_on, progress, ReadOptions.from_options(options))
            corpus = topics.with_learning_corpus(other, corpus)
    splits = Splits(corpus)
    experiment = few_shot.weighting_comparison(splits, methods, [sampling], plan, arguments.tasks)
    records = output.run_with_progress(experiment, arguments)

    if arguments.save:
        sample = few_shot.sample_tasks(splits, sampling, plan.seed, 1)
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


def reproduce(arguments: argparse.Namespace) -> None:
    chosen = parse_choices("experiment", arguments.experiment, PAPER_EXPERIMENTS)
    plan, tuning = ExperimentConfig.from_options(vars(arguments)), TuningConfig(arguments.tuning)
    tasks = parse_choices("task", arguments.data or tasks_on_disk(), published.TASKS)
    out: Path = arguments.out
    check_writable(out / "report.html")
    output.tell(f"Running {', '.join(tasks)}: {len(tasks)} of the paper's {len(published.TASKS)}.")

    sections, all_records = [], defaultdict(list)
    for spec in tasks:
        with output.download_bar() as progress:
            splits = Splits(datasets.load(spec, progress=progress))
        records = {}
        for name, experiment in paper_experiments(splits, chosen, tasks, plan, tuning):
            records[name] = output.run_with_progress(experiment, arguments, f"{spec}, {name}:")
            all_records[name].append(records[name])
            save(out / f"{name}.csv", to_csv(pd.concat(all_records[name])).encode())
        if records:
            sections.append(html.reproduction_section(splits.corpus, records))
        save(out / "report.html", html.reproduction_report(sections).encode())

    if comparisons := all_records["methods"]:
        tables = pd.concat(map(comparison_text.published_table, comparisons))
        save(out / "tables.csv", to_csv(tables).encode())
        as_table = arguments.format == "table"
        output.show(tables.loc[:, :"published"] if as_table else tables, arguments.format)
        output.tell(*warnings.of_comparison(pd.concat(comparisons, ignore_index=True)))
    else:
        output.show(pd.DataFrame(), arguments.format)
    output.tell(f"Open {out / 'report.html'}. It says how this data differs from the paper's.")
