"""The chosen run of the strategies: its costs, and the two files that it can be sent as."""

import math
from functools import cache

import streamlit as st

from htla.analysis.alternatives import Approaches
from htla.analysis.costs import CostQuery, Costs
from htla.analysis.curves import Curves
from htla.dashboard.components import files
from htla.dashboard.components.elements import warn
from htla.dashboard.runtime import live
from htla.dashboard.state import registry, session
from htla.dashboard.state.page_settings import CURRENCIES
from htla.experiments.alternatives import alternatives
from htla.experiments.saving_run import SavingRun
from htla.experiments.variations import Variations, runs_of, variations
from htla.reporting import warnings
from htla.reporting.explorer import explorer_file
from htla.reporting.html import run_report

_ABOUT_EXPLORER = (
    "One file with sliders for γ, μ, λ and the round, which opens offline and on a phone. "
    "It takes ten more runs, so the first time takes a while."
)


def cost_query(curves: Curves) -> CostQuery:
    """The visitor's prices and aim. An unset aim is the first strategy's end, or its middle cost.

    With single words it is the last strategy's middle, since the others go on to higher costs.
    """
    view = session.current_view()
    # A price for each document says nothing of a single word's.
    per, sign = "word" if view.buys_words else view.per, CURRENCIES[view.currency]
    query = CostQuery(view.price, per, sign, label_price=view.label_price, volume=view.volume)
    means = Costs(Curves(curves.records), query).means()
    first = means[means["strategy"] == view.strategy[-1 if view.buys_words else 0]]
    if view.aim == "target":
        place = (len(first) - 1) // 2 if view.buys_words else -1
        default = max(math.floor(100 * first["accuracy"].iloc[place]), 1) if len(first) else 50
        return query._replace(target=(view.target or default) / 100)
    middle = first["cost"].iloc[len(first) // 2] if len(first) else 100
    return query._replace(budget=view.budget or min(float(f"{middle:.2g}"), 1e12))


def await_approaches(run: SavingRun) -> Approaches | None:
    """The run's costs, after a wait. None, and the reason in its place, if it has none."""
    others = registry.experiment(alternatives(run.splits, run.plan))
    if not live.wait_for([run, others]):
        return None
    if (costs := Costs(run.curves(), cost_query(run.curves()))).priced:
        return Approaches(costs, others.records())
    warn(warnings.of_rounds(run.curves().records, run.plan.rounds))
    st.info("No strategy has an accuracy, so there is nothing to price.")
    return None


def file_buttons(run: SavingRun, approaches: Approaches | None = None) -> None:
    """The report and the explorer file."""
    view = session.current_view()
    simulation = view.simulation_on(view.data)
    files.button(
        "Report",
        "htla-report.html",
        lambda: run_report(run, simulation, approaches),
        lambda: [run],
        run,
        icon=":material/description:",
    )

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
        lambda: explorer_file(run, varied(), simulation),
        lambda: runs_of(varied()),
        run,
        help=_ABOUT_EXPLORER,
        icon=":material/tune:",
    )
