"""A view's routes, and the two files that it can be sent as."""

from dataclasses import replace
from functools import cache

import streamlit as st

from htla.analysis.routes import Routes
from htla.dashboard.components import files
from htla.dashboard.components.elements import warn
from htla.dashboard.runtime import live
from htla.dashboard.state import opening, registry, session
from htla.dashboard.state.view import View
from htla.experiments.routes_run import RoutesRun
from htla.experiments.saving_run import SavingRun
from htla.experiments.variations import Variations, runs_of, variations
from htla.reporting import warnings
from htla.reporting.explorer import explorer_file
from htla.reporting.html import run_report

_ABOUT_EXPLORER = (
    "One file with sliders for γ, μ, λ and the round, which opens offline and on a phone. "
    "It takes ten more runs, so the first time takes a while."
)


def routes_run(view: View) -> RoutesRun:
    return registry.experiment(opening.routes_of(registry.splits_of(view), view))


def await_routes(run: RoutesRun, view: View) -> Routes | None:
    """The routes at the view's prices, after a wait. None, and the reason, if there are none."""
    if not live.wait_for([run], "Measuring the routes"):
        return None
    prices = view.prices().resolved(view.term_price)
    if (routes := Routes(run.records(), prices, view.goal(), view.metric)).curves:
        return routes
    warn(warnings.of_routes(routes))
    st.info("No route has a score, so there is nothing to price.")
    return None


def report_button(view: View) -> None:
    view = replace(view)  # As it is now, should the file be finished on another page.
    splits = registry.splits_of(view)

    @cache
    def works() -> tuple[SavingRun, RoutesRun]:
        run = opening.run_of(SavingRun, splits, view)
        return registry.experiment(run), registry.experiment(opening.routes_of(splits, view))

    def make() -> str:
        simulation = view.simulation_on(view.data)
        return run_report(*works(), view.goal(), simulation, view.metric, view.axis == "cost")

    files.button("Report", "htla-report.html", make, works, icon=":material/description:")


def explorer_button(run: SavingRun) -> None:
    view = session.current_view()
    shown = view.simulation_on(view.data), view.metric, view.axis == "cost"

    @cache
    def varied() -> Variations:
        return {
            name: {
                at: run if each is run else registry.experiment(each) for at, each in runs.items()
            }
            for name, runs in variations(run).items()
        }

    files.button(
        "Explorer file",
        "htla-explorer.html",
        lambda: explorer_file(run, varied(), *shown),
        lambda: runs_of(varied()),
        help=_ABOUT_EXPLORER,
        icon=":material/tune:",
    )
