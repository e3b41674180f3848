"""What money buys by each route, and whether a project does well to follow its advice."""

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.support import tasks
from benchmarks.support.report import difference, percent, table
from benchmarks.support.scale import Scale, Targets, run
from benchmarks.support.trial import with_larger_target
from htla import datasets
from htla.active.strategies import LABELS
from htla.analysis.intervals import estimate
from htla.analysis.routes import DICTIONARY, ROUTES, TRANSLATING, WORDS_FIRST, Routes
from htla.compute.splits import Splits
from htla.datasets.corpus import Row
from htla.datasets.task import make_task
from htla.datasets.words import lexicons
from htla.experiments.routes_run import RoutesRun
from htla.projects import buying, documents, edits
from htla.projects.file import ProjectFile
from htla.projects.log import Entry, Kind
from htla.projects.project import Project
from htla.projects.state import ProjectSettings
from htla.reporting import route_text
from htla.settings import LearnerConfig
from htla.settings.prices import Goal, Prices

PRICES, BUDGETS = Prices().resolved(1), (10, 30)
PROJECT_BUDGETS = (15, 40, 75), (20,)  # Of two projects. The first one's is raised twice.
ADVICE = "advice"


def measure_routes(scale: Scale, spec: str) -> pd.DataFrame:
    splits = Splits(datasets.load(spec))
    lexicon = lexicons.load(splits.corpus, scale.lexicon)
    return RoutesRun(splits, scale.seeds(20), LearnerConfig(), lexicon, PRICES).run()


def routes(scale: Scale) -> None:
    """What Budget shows, against labels alone."""
    specs = scale.tasks(tasks.WORDS_REPORT, tasks.WORDS_DEVELOPMENT)
    records = dict(zip(specs, scale.map(measure_routes, ((spec,) for spec in specs)), strict=True))
    for budget in BUDGETS:
        results = {
            spec: Routes(each, PRICES, Goal(budget=budget)) for spec, each in records.items()
        }
        names = [name for name in (*ROUTES, DICTIONARY) if name in results[specs[0]].answers]
        scores = np.array(
            [[each.answers[n].point.accuracy[:, 0] for n in names] for each in results.values()]
        )
        gains = scores - scores[:, [names.index(LABELS)]]
        rows = [[tasks.name(s), *map(percent, own)] for s, own in zip(specs, scores, strict=True)]
        rows.append(["Mean", *map(percent, scores.mean(axis=0))])
        rows.append(["Over labels, by seeds", *map(difference, gains.mean(axis=0))])
        rows.append(["Over labels, by languages", *map(difference, gains.mean(axis=2).T)])
        title = f"Accuracy in % for ${budget}, at {route_text.price_list(PRICES)}"
        table(title, ["Task", *map(route_text.heading, names)], rows)
    rows = [[tasks.name(spec), *costs_to_match(each)] for spec, each in results.items()]
    header = ["Task", "Accuracy", *map(route_text.heading, (*ROUTES[:3], TRANSLATING))]
    table(f"The cost of matching ${budget} of labels", header, rows)


def costs_to_match(for_budget: Routes) -> list[str]:
    accuracy = for_budget.answers[LABELS].accuracy.value
    matched = Routes(for_budget.records, PRICES, Goal(target=100 * accuracy))
    costs = route_text.table(matched).set_index("Route")
    rows = (costs.loc[route_text.heading(name)] for name in (*ROUTES[:3], TRANSLATING))
    return [percent(accuracy), *(f"{row['Cost']} {row['Note']}".strip() for row in rows)]


def follow(project: Project, answers: Mapping[str, str], decide: Callable[[Project], str]) -> None:
    """Buy the default batch or sample that `decide` names, until it stops or that is empty."""
    while (action := decide(project)) != buying.STOP:
        is_labels = action == LABELS
        sheet = (
            edits.draw_sample(project.store, None) if is_labels else project.next_batch(None, quiet)
        )
        if not sheet.rows:
            return
        with project.store.write() as transaction:
            state, ids = transaction.state, [row[0] for row in sheet.rows]
            entries = [  # A word that the translator lacks is skipped, and not paid for.
                state.answer(i, answers[id_]) if id_ in answers else Entry(i, Kind.SKIP)
                for id_ in ids
                for i in [state.index[id_]]
            ]
            transaction.add("labels" if is_labels else "translations", ["sheet"], entries)


def quiet(stage: str) -> None:
    """A stage callback that reports nothing."""


def advised(project: Project) -> str:
    status = project.status(quiet) | project.returns(quiet)
    return buying.next_purchase(project.latest.state, status).action


def measure_project(scale: Scale, spec: str, seed: int) -> list[dict]:
    """Each route's accuracy as the budget is raised, on a third of the target that none labels."""
    corpus = datasets.load(spec)
    rows = with_larger_target(corpus.content, seed)
    task, oracle, _ = make_task(rows)
    words = lexicons.load(corpus, scale.lexicon).entries(task, oracle, seed)
    answers = {f"word:{word}": cell for word, cell in words.items()}
    answers |= {row.id: row.target if row.source else row.label for row in rows}
    hidden = [row._replace(target="") if row.source else row._replace(label="") for row in rows]
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, HTLA_CACHE=folder):
        return [
            {"spec": spec, "seed": seed, "route": route, **result}
            for route in (ADVICE, *ROUTES)
            for budgets in scale.size(PROJECT_BUDGETS, [(12,)])
            for result in results_of(Path(folder), hidden, answers, route, seed, budgets)
        ]


def results_of(
    folder: Path,
    rows: Sequence[Row],
    answers: Mapping[str, str],
    route: str,
    seed: int,
    budgets: Sequence[int],
) -> list[dict]:
    project, results = Project(ProjectFile(folder / f"{route}-{budgets[0]}")), []
    strategy = WORDS_FIRST if route in (ADVICE, LABELS) else route
    settings = ProjectSettings("", strategy, seed, learner=LearnerConfig(pay="word"))
    documents.create(project.store, rows, settings)
    scored = [row.id for row in rows if not row.source][::3]
    edits.skip(project.store, scored)
    for budget in budgets:
        edits.configure(project.store, budget=budget)
        follow(project, answers, advised if route == ADVICE else lambda _: route)
        fits = project.fits(quiet)
        is_right = fits.learner.predictions()[::3] == [answers[id_] for id_ in scored]
        results.append({"budget": budget, "accuracy": is_right.mean(), "spent": fits.state.spent})
    return results


def advice(scale: Scale) -> Targets:
    """The best fixed route is chosen in hindsight, for each language and budget."""
    specs = scale.tasks(tasks.WORDS_REPORT, tasks.WORDS_DEVELOPMENT)
    cases = [(spec, seed) for spec in specs for seed in scale.seeds()]
    results = pd.DataFrame(row for rows in scale.map(measure_project, cases) for row in rows)
    rows, targets = [], {}
    for budget, group in results.groupby("budget"):
        scores = group.pivot(index=["spec", "seed"], columns="route", values="accuracy")
        best = scores[list(ROUTES)].groupby("spec").mean().idxmax(axis=1)
        fixed = pd.concat({spec: scores.loc[spec, route] for spec, route in best.items()})
        gain = estimate((scores[ADVICE] - fixed.to_numpy()).groupby("seed").mean())
        spent = group["spent"][group["route"] == ADVICE]
        means = (percent(scores[name]) for name in (*ROUTES, ADVICE))
        stopped = percent(spent < 0.9 * budget)
        rows.append([f"${budget}", *means, gain.cell(), f"${spent.mean():.0f}", stopped])
        targets[f"For ${budget}, the advice is no worse than the best fixed route"] = gain.high >= 0
    header = ["Budget", *map(route_text.heading, ROUTES), "Advice", "Over the best", "It spent"]
    table("Accuracy in %", [*header, "Stopped early"], rows)
    return targets


if __name__ == "__main__":
    run(__doc__, routes, advice)
