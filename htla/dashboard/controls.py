"""The sidebar. Every widget keeps its value across a change of page."""

from typing import Any

import streamlit as st

from htla import corpora
from htla.arrays import Floats
from htla.corpora import simulator
from htla.dashboard import scales
from htla.dashboard.elements import literal
from htla.dashboard.store import MOST_SEEDS
from htla.selection import STRATEGIES
from htla.settings import Parameters, Plan, Settings, Simulation

AUTO = "auto"
OWN_TABLE = "Your table"


def _described(group: type[Settings], name: str, scope: str = "") -> dict[str, Any]:
    option = group.options()[name]
    return {
        "label": option.title,
        "help": option.help,
        "key": f"{name}{scope}",
        "persist_state": "session",
    }


def choose_data(opening: str) -> str:
    """A `--data` value. A table is on offer only if the dashboard was opened on it."""
    by_title = {family.title: family for family in corpora.FAMILIES.values()}
    named = corpora.is_named(opening)
    first = corpora.find(opening)[0].title if named else OWN_TABLE
    titles = [*by_title] if named else [OWN_TABLE, *by_title]
    title = st.selectbox(
        "Corpus", titles, titles.index(first), key="corpus", persist_state="session"
    )
    if title == OWN_TABLE:
        return opening

    specs = dict.fromkeys([opening] * (title == first) + [*by_title[title].specs])
    pairs = {spec: corpora.find(spec)[1] for spec in specs}
    absent = {spec for spec, pair in pairs.items() if not pair.on_disk()}
    return st.selectbox(
        "Language pair",
        sorted(pairs, key=absent.__contains__),
        format_func=lambda spec: pairs[spec].title,
        key=f"pair:{title}",
        persist_state="session",
    )


def choose_simulation(spec: str) -> Simulation:
    prefix, _, name = spec.partition(":")
    if prefix != simulator.FAMILY.name:
        return corpora.UNCHANGED
    usual = simulator.controls(name, corpora.UNCHANGED)
    with st.expander("Simulator"):
        return Simulation(
            **{
                control: st.slider(
                    min_value=0.0,
                    max_value=1.0,
                    value=getattr(usual, control),
                    step=0.05,
                    **_described(Simulation, control, f":{spec}"),
                )
                for control in Simulation.options()
            }
        )


def choose_budget() -> int:
    ticks = [1, 2, 5, 10, 15, 20, 25, 30, 40, 50, 75, 100, 200]
    return int(st.select_slider(options=ticks, value=Plan.k, **_described(Plan, "k")))


def choose_parameters(spec: str, spectrum: Floats) -> Parameters:
    auto = float(spectrum[-1])
    described = _described(Parameters, "gamma", f":{spec}")
    described["help"] += f" Here it is {auto:.3g} on the first seed."
    # The simulator's controls move the ticks, and must not drop the one that is chosen.
    ticks = {AUTO, st.session_state.get(described["key"], AUTO), *scales.gamma_ticks(spectrum)}
    gamma = st.select_slider(
        options=sorted(ticks, key=lambda tick: auto if tick == AUTO else tick),
        value=AUTO,
        format_func=_tick,
        **described,
    )
    mu, lam = (
        st.select_slider(
            options=scales.decades(*powers),
            value=getattr(Parameters, name),
            format_func=_tick,
            **_described(Parameters, name),
        )
        for name, powers in {"mu": (-6, -1), "lam": (-3, 2)}.items()
    )
    return Parameters(None if gamma == AUTO else float(gamma), mu, lam)


def _tick(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:f}".rstrip("0").rstrip(".")


def choose_plan(k: int) -> Plan:
    with st.container(horizontal=True):
        rounds = st.number_input(
            min_value=1, max_value=50, value=Plan.rounds, **_described(Plan, "rounds")
        )
        seeds = st.number_input(
            min_value=1, max_value=MOST_SEEDS, value=Plan.seeds, **_described(Plan, "seeds")
        )
    return Plan(k=k, rounds=rounds, seeds=seeds)


def choose_strategies() -> tuple[str, ...]:
    chosen = st.pills(
        "Strategies",
        STRATEGIES,
        selection_mode="multi",
        default=list(STRATEGIES),
        format_func=lambda name: STRATEGIES[name].title,
        help="\n\n".join(f"**{literal(s.title)}.** {s.about}" for s in STRATEGIES.values()),
        key="strategies",
        persist_state="session",
    )
    return tuple(name for name in STRATEGIES if name in chosen)
