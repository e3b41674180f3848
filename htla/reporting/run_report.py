"""A run's report: its charts and their readings, the data, and the command that repeats it."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from htla import datasets
from htla.active.strategies import STRATEGIES
from htla.analysis import costs
from htla.analysis.costs import CostQuery
from htla.analysis.intervals import seed_interval
from htla.analysis.saving_run import SavingRun
from htla.config import ExperimentConfig, LearnerConfig, SimulatorConfig
from htla.reporting import cost_text, html, warnings
from htla.reporting.html import tag, text
from htla.reporting.slides import build_slides
from htla.reporting.summaries import format_mean


class Run(NamedTuple):
    corpus: datasets.Corpus
    simulation: SimulatorConfig
    strategies: tuple[str, ...]
    plan: ExperimentConfig
    parameters: LearnerConfig


def report(r: SavingRun, simulation: SimulatorConfig, ask: CostQuery | None = None) -> str:
    run, findings = Run(r.splits.corpus, simulation, r.strategies, r.plan, r.config), r.result()
    corpus, records = run.corpus, findings.records
    pieces = []
    if corpus.simulated:
        pieces.append(text("The data is simulated. It shows the idea, and is no evidence for it."))
    pieces += map(text, warnings.of_rounds(records, run.plan.rounds))
    for title, figure, message in build_slides(corpus, findings, ask):
        pieces.append(f"<section>{tag('h2', title)}{text(message)}{html.figure(figure)}</section>")
    if ask and (quotes := costs.estimate_costs(findings.extended, ask)):
        pieces += [tag("h2", "The budget"), html.table(cost_text.table(quotes, ask))]
    if not records.empty:
        pieces += [tag("h2", "Accuracy in %"), html.table(_accuracies(records))]

    fixed = " This corpus has one fixed split, so seeds vary only the random draws."
    sizes = "" if records.empty else _SIZES.format_map(records.iloc[0])
    pieces += [
        text(_INTERVALS + fixed * corpus.content.fixed),
        tag("h2", "Data"),
        text(corpus.credit, sizes, f"Digest {corpus.content.digest}."),
        tag("h2", "Settings"),
        html.table(_settings(run)),
        tag("h2", "To repeat it"),
        tag("pre", command(run)),
    ]
    return html.page(corpus.title, pieces)


_SIZES = "It has {labelled:,} labelled, {pool:,} pool and {target:,} target documents."
_INTERVALS = "Bands, whiskers, brackets and ± show 95% intervals over seeds."


def command(run: Run) -> str:
    """A table is named without its folder, which is no business of the report's readers."""
    spec = run.corpus.spec
    words = ["htla", "run", f"--data={spec if datasets.is_named(spec) else Path(spec).name}"]
    words.append(f"--strategy={','.join(run.strategies)}")
    for settings in (run.simulation, run.plan, run.parameters):
        for name, value in asdict(settings).items():
            if isinstance(settings, ExperimentConfig) or value != settings.options()[name].default:
                words.append(f"--{name.replace('_', '-')}{'' if value is True else f'={value}'}")
    return shlex.join([*words, "--report=report.html"])


def _accuracies(records: pd.DataFrame) -> pd.DataFrame:
    titled = records.assign(strategy=records["strategy"].map(lambda name: STRATEGIES[name].title))
    levels = titled.groupby(["round", "strategy"], sort=False)["accuracy"].apply(
        lambda own: format_mean(seed_interval(own))
    )
    pairs = records.groupby("round")["pairs"].mean().round().astype(int).rename("Translations")
    return pd.concat([pairs, levels.unstack()], axis=1)


def _settings(run: Run) -> pd.DataFrame:
    shown = "model", "gamma", "mu", "lam", "rank", "solver", "kernel"
    rows = [
        (option.title, option.unset if value is None else str(value))
        for settings in (run.plan, run.parameters, run.simulation)
        for (name, option), value in zip(
            settings.options().items(), asdict(settings).values(), strict=True
        )
        if isinstance(settings, ExperimentConfig) or name in shown or value != option.default
    ]
    return pd.DataFrame(rows, columns=["Setting", "Value"])
