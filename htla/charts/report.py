"""A run's report: its charts and their readings, the data, and the command that repeats it."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from htla import corpora
from htla.charts import document
from htla.charts.document import tag, text
from htla.charts.story import scenes
from htla.selection import STRATEGIES
from htla.settings import Learner, Plan, Simulation
from htla.studies import notices, quotations, rankings, spending
from htla.studies.findings import Findings
from htla.studies.spending import Ask


class Run(NamedTuple):
    corpus: corpora.Corpus
    simulation: Simulation
    strategies: tuple[str, ...]
    plan: Plan
    parameters: Learner


def report(run: Run, findings: Findings, ask: Ask | None = None) -> str:
    corpus, records = run.corpus, findings.records
    pieces = []
    if corpus.simulated:
        pieces.append(text("The data is simulated. It shows the idea, and is no evidence for it."))
    pieces += map(text, notices.of_rounds(records, run.plan.rounds))
    for title, figure, message in scenes(corpus, findings, ask):
        pieces.append(
            f"<section>{tag('h2', title)}{text(message)}{document.figure(figure)}</section>"
        )
    if ask and (quotes := spending.quotes(findings.extended, ask)):
        pieces += [tag("h2", "The budget"), document.table(quotations.table(quotes, ask))]
    if not records.empty:
        pieces += [tag("h2", "Accuracy in %"), document.table(_accuracies(records))]

    fixed = " This corpus has one fixed split, so seeds vary only the random draws."
    sizes = "" if records.empty else _SIZES.format_map(records.iloc[0])
    pieces += [
        text(_INTERVALS + fixed * corpus.content.fixed),
        tag("h2", "Data"),
        text(corpus.credit, sizes, f"Digest {corpus.content.digest}."),
        tag("h2", "Settings"),
        document.table(_settings(run)),
        tag("h2", "To repeat it"),
        tag("pre", command(run)),
    ]
    return document.page(corpus.title, pieces)


_SIZES = "It has {labelled:,} labelled, {pool:,} pool and {target:,} target documents."
_INTERVALS = "Bands, whiskers, brackets and ± show 95% intervals over seeds."


def command(run: Run) -> str:
    """A table is named without its folder, which is no business of the report's readers."""
    spec = run.corpus.spec
    words = ["htla", "run", f"--data={spec if corpora.is_named(spec) else Path(spec).name}"]
    words.append(f"--strategy={','.join(run.strategies)}")
    for settings in (run.simulation, run.plan, run.parameters):
        for name, value in asdict(settings).items():
            if isinstance(settings, Plan) or value != settings.options()[name].default:
                words.append(f"--{name.replace('_', '-')}{'' if value is True else f'={value}'}")
    return shlex.join([*words, "--report=report.html"])


def _accuracies(records: pd.DataFrame) -> pd.DataFrame:
    titled = records.assign(strategy=records["strategy"].map(lambda name: STRATEGIES[name].title))
    levels = titled.groupby(["round", "strategy"], sort=False)["accuracy"].apply(
        lambda own: rankings.level(rankings.spread(own))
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
        if isinstance(settings, Plan) or name in shown or value != option.default
    ]
    return pd.DataFrame(rows, columns=["Setting", "Value"])
