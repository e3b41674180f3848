"""The HTML reports of a run and of a reproduction, from the autoescaped files in templates/."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from htla import datasets
from htla.active.strategies import BASELINE, STRATEGIES, title_of
from htla.analysis.curves import Curves
from htla.analysis.means import metric_of, sweep_means
from htla.analysis.routes import Routes
from htla.datasets.metrics import METRICS
from htla.datasets.words.lexicons import Lexicon
from htla.experiments import published
from htla.experiments.active_run import ActiveRun
from htla.experiments.grids import Axis
from htla.experiments.routes_run import RoutesRun
from htla.experiments.saving_run import SavingRun
from htla.reporting import comparison_text, round_text, warnings
from htla.reporting.charts import style
from htla.reporting.charts.accuracy import accuracy_spec, method_chart
from htla.reporting.charts.sweep import sweep_chart
from htla.reporting.slides import build_slides
from htla.settings import DEFAULT_STRATEGIES, SWEEP_PARAMETERS, SimulatorConfig, flag_of
from htla.settings.prices import Goal
from htla.wording import plural

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("htla.reporting"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
TEMPLATES.globals.update(plotly_js=get_plotlyjs, for_file=style.for_file)
TEMPLATES.tests["frame"] = lambda value: isinstance(value, pd.DataFrame)

_SIZES = "It has {labelled:,} labelled, {pool:,} pool and {target:,} target documents."
_MAIN_SETTINGS = "model", "gamma", "mu", "lam", "rank", "solver", "kernel"


def run_report(
    run: SavingRun,
    routes_run: RoutesRun,
    goal: Goal,
    simulation: SimulatorConfig,
    metric: str | None = None,
    by_cost: bool = False,
) -> str:
    """The slides, then a run's rounds, its data, its settings and the command that repeats all."""
    routes, curves = Routes(routes_run.records(), run.prices, goal, metric), run.curves(metric)
    rounds = None
    if summary := round_text.summary(curves, with_saving=True):
        rounds = {
            "model": round_text.model_name(run.config.model),
            "summary": summary,
            "chart": go.Figure(accuracy_spec(curves, by_cost=by_cost)),
            "measure": METRICS[curves.metric],
            "table": _accuracy_table(curves),
        }
    return TEMPLATES.get_template("run.html").render(
        slides=build_slides(run.splits.corpus, routes),
        route_warnings=warnings.of_routes(routes),
        rounds=rounds,
        warnings=warnings.of_rounds(curves.records, run.plan.rounds),
        **about_run(
            run, simulation, "--report=report.html", metric, by_cost, goal, routes_run.lexicon
        ),
    )


def about_run(
    run: ActiveRun,
    simulation: SimulatorConfig,
    flag: str,
    metric: str | None,
    by_cost: bool,
    goal: Goal | None = None,
    lexicon: Lexicon | None = None,
) -> dict[str, Any]:
    """What every file says of its run. The `flag` is the one that writes such a file.

    The settings are the plan, the main ones, and any other that is not at its default.
    """
    spec, rows = run.splits.corpus.spec, []
    # A table's folder is left out, since a report should not reveal it.
    words = ["htla", "run", f"--data={spec if datasets.is_named(spec) else Path(spec).name}"]
    words.append(f"--strategy={','.join(run.strategies)}")
    for config in (run.plan, run.config, simulation, run.prices, goal or Goal()):
        for name, setting in config.settings().items():
            value, option = getattr(config, name), flag_of(name)
            is_stated = config is run.plan or (goal and config is run.prices)
            if is_needed := is_stated or value != setting.default:
                words.append(option if value is True else f"{option}={setting.text(value)}")
            if is_needed or name in _MAIN_SETTINGS:
                rows.append((setting.title, setting.label(value)))
    if run.splits.corpus.content.several and not datasets.is_named(spec):
        words.append("--several-labels=yes")
    if lexicon := lexicon or run.lexicon:
        words.append(f"--lexicon={lexicon.name}")
    if metric not in (None, run.splits.corpus.content.metric):
        words.append(f"--metric={metric}")
    if by_cost:
        words.append("--axis=cost")
    return {
        "corpus": run.splits.corpus,
        "lexicon": lexicon,
        "strategies": [STRATEGIES[name] for name in run.strategies],
        "sizes": _SIZES.format_map(run.splits[run.plan.seed].featurized.task.sizes),
        "settings": pd.DataFrame(rows, columns=["Setting", "Value"]),
        "command": shlex.join([*words, flag]),
    }


def _accuracy_table(curves: Curves) -> pd.DataFrame:
    records = curves.records
    groups = records.groupby(["round", records["strategy"].map(title_of)], sort=False)
    means = groups[curves.metric].apply(comparison_text.format_mean)
    if curves.by_cost:
        means += groups[curves.amount].mean().map(lambda paid: f" for {curves.paid(paid)}")
    pairs = records.groupby("round")["pairs"].mean().round().astype(int).rename("Translations")
    first = pairs.index.to_series(name="Round") if curves.by_cost else pairs
    return pd.concat([first, means.unstack(fill_value="")], axis=1)


# A heading, a table or a chart, and the sentences of each paragraph below it.
Subsection = tuple[str, pd.DataFrame | go.Figure, list[list[str]]]
# A task, how its data differs from the paper's, and its part of the report.
Section = tuple[datasets.Corpus, str, list[Subsection]]


def reproduction_report(sections: Iterable[Section]) -> str:
    """The paper's tables and figures, as measured on each task."""
    template = TEMPLATES.get_template("reproduction.html")
    return template.render(source=published.SOURCE, sections=sections)


def reproduction_section(corpus: datasets.Corpus, parts: Mapping[str, pd.DataFrame]) -> Section:
    """The section for one task's records, by the name of their experiment."""
    subsections: list[Subsection] = []
    if "methods" in parts:
        subsections += _method_subsections(parts["methods"], parts["few-pairs"])
    if "active" in parts:
        subsections += _active_subsections(parts["active"], parts["active-rbf"])
    subsections += [
        _sweep_subsection(name, parts[name]) for name in parts if name in SWEEP_PARAMETERS
    ]
    sizes = next(iter(parts.values())).iloc[0]
    return corpus, published.difference(corpus.spec, sizes), subsections


def _method_subsections(all_pairs: pd.DataFrame, few_pairs: pd.DataFrame) -> Iterator[Subsection]:
    table = comparison_text.method_table(all_pairs)
    caption = comparison_text.table_caption(all_pairs)
    sentences = [caption, comparison_text.comparison_summary(all_pairs)]
    yield "Tables 1 and 2: the six methods", table, [sentences, warnings.of_comparison(all_pairs)]

    sentences = [comparison_text.comparison_summary(few_pairs), *warnings.of_comparison(few_pairs)]
    yield "Figure 2: TSL and DMMC by number of pairs", method_chart(few_pairs), [sentences]


def _active_subsections(linear: pd.DataFrame, rbf: pd.DataFrame) -> Iterator[Subsection]:
    kernel_free = linear[linear["strategy"] != "mmd"]
    for kernel, records in {"linear": linear, "RBF": pd.concat([kernel_free, rbf])}.items():
        curves = Curves(records)
        chart, last = go.Figure(accuracy_spec(curves)), curves.last_round
        gains = (
            f"{title_of(name)} is {curves.mean_gains(name)[last].against('Random')}."
            for name in DEFAULT_STRATEGIES
            if name != BASELINE
        )
        opening = f"Over {plural(last, 'round')} and {plural(curves.means['seeds'].max(), 'seed')}:"
        sentences = [opening, *gains, *warnings.of_rounds(records, last)]
        yield f"Figure 3: active selection, with the {kernel} kernel", chart, [sentences]


def _sweep_subsection(param: str, records: pd.DataFrame) -> Subsection:
    axis = Axis(param, tuple(records["value"].unique()))
    chart = sweep_chart(sweep_means(records), axis, metric_of(records), simulated=False)
    grid = "The values are the paper's, on our scale, and our default. All pairs are used."
    sentences = [grid, comparison_text.sweep_summary(records), *warnings.of_fits(records)]
    return f"Figure 4: {SWEEP_PARAMETERS[param].title}", chart, [sentences]
