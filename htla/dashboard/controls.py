"""The sidebar. Every widget keeps its value across a change of page."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from htla import corpora
from htla.arrays import Floats
from htla.corpora import simulator
from htla.dashboard import scales
from htla.dashboard.elements import literal
from htla.dashboard.kept import kept
from htla.dashboard.store import MOST_SEEDS
from htla.methods import Method
from htla.selection import Strategy
from htla.settings import Parameters, Plan, Settings, Simulation, Tuning
from htla.studies.budgets import ALL, Budget, parse_budget, parse_budgets
from htla.studies.sweep import BUDGET

AUTO = "auto"
KERNELS = {"linear": "Linear", "rbf": "RBF"}
RBF_IS_BETTER = {"sib200", "cls"}  # For the paper's rule, as measured in docs/results.md.
OWN_TABLE = "Your table"


def _described(group: type[Settings], name: str, scope: str = "") -> dict[str, Any]:
    option = group.options()[name]
    return {"label": option.title, "help": option.help, **kept(f"{name}{scope}")}


def choose_data(opening: str) -> str:
    """A `--data` value. A table is on offer only if the dashboard was opened on it."""
    by_title = {family.title: family for family in corpora.FAMILIES.values()}
    named = corpora.is_named(opening)
    first = corpora.find(opening)[0].title if named else OWN_TABLE
    titles = [*by_title] if named else [OWN_TABLE, *by_title]
    title = st.selectbox("Corpus", titles, titles.index(first), **kept("corpus"))
    if title == OWN_TABLE:
        return opening

    specs = dict.fromkeys([opening] * (title == first) + [*by_title[title].specs])
    pairs = {spec: corpora.find(spec)[1] for spec in specs}
    absent = {spec for spec, pair in pairs.items() if not pair.on_disk()}
    spec: str = st.selectbox(
        "Language pair",
        sorted(pairs, key=absent.__contains__),
        format_func=lambda spec: pairs[spec].title,
        **kept(f"pair:{title}"),
    )
    return spec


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


def preset(spec: str, values: Mapping[str, float]) -> None:
    """Move these sliders, before they are drawn."""
    for name, value in values.items():
        st.session_state[f"gamma:{spec}" if name == "gamma" else name] = value


def _slider(
    described: dict[str, Any], ticks: Iterable[Any], default: Any, place: Any = None
) -> Any:
    """The chosen value stays among the ticks, whether they move or it came from another page."""
    options = sorted({*ticks, default, st.session_state.get(described["key"], default)}, key=place)
    return st.select_slider(options=options, value=default, format_func=_tick, **described)


def _tick(value: float | str) -> str:
    return value if isinstance(value, str) else np.format_float_positional(float(value), trim="-")


def choose_budget() -> int:
    ticks = [1, 2, 5, 10, 15, 20, 25, 30, 40, 50, 75, 100, 200]
    return int(_slider(_described(Plan, "k"), ticks, Plan.k))


def choose_parameters(spec: str, spectrum: Floats, without: Collection[str] = ()) -> Parameters:
    chosen: dict[str, Any] = {}
    if "gamma" not in without:
        auto = float(spectrum[-1])
        described = _described(Parameters, "gamma", f":{spec}")
        described["help"] += f" Here it is {auto:.3g} on the first seed."
        ticks = scales.gamma_ticks(spectrum)
        gamma = _slider(described, ticks, AUTO, lambda tick: auto if tick == AUTO else tick)
        chosen["gamma"] = None if gamma == AUTO else float(gamma)
    others = {"mu": scales.decades(-6, -1), "lam": scales.decades(-3, 2), "rank": scales.RANKS}
    for name in (name for name in others if name not in without):
        default = getattr(Parameters, name)
        chosen[name] = type(default)(_slider(_described(Parameters, name), others[name], default))
    return Parameters(**chosen)


def choose_passes() -> int:
    return int(_slider(_described(Parameters, "passes"), [1, 3, 10, 30, 200], Parameters.passes))


def choose_kernel(spec: str) -> str:
    family = spec.partition(":")[0]
    kernel: str = st.segmented_control(
        "Kernel of Active (paper)",
        KERNELS,
        default="rbf" if family in RBF_IS_BETTER else "linear",
        required=True,
        format_func=KERNELS.__getitem__,
        help="The paper names none. Each corpus starts on the one that did better on it.",
        **kept(f"kernel:{family}"),
    )
    return kernel


def choose_plan(k: int) -> Plan:
    with st.container(horizontal=True):
        rounds = st.number_input(
            min_value=1, max_value=50, value=Plan.rounds, **_described(Plan, "rounds")
        )
        return replace(choose_seeds(), k=k, rounds=rounds)


def choose_seeds() -> Plan:
    described = _described(Plan, "seeds")
    return Plan(
        seeds=st.number_input(min_value=1, max_value=MOST_SEEDS, value=Plan.seeds, **described)
    )


def choose_named(label: str, known: Mapping[str, Strategy | Method]) -> tuple[str, ...]:
    chosen = st.pills(
        label,
        known,
        selection_mode="multi",
        default=list(known),
        format_func=lambda name: known[name].title,
        help="\n\n".join(f"**{literal(each.title)}.** {each.about}" for each in known.values()),
        **kept(label.lower()),
    )
    return tuple(name for name in known if name in chosen)


def choose_tuning() -> Tuning:
    described, choices = _described(Tuning, "tuning"), Tuning.options()["tuning"].choices
    return Tuning(
        st.segmented_control(
            options=[str(choice) for choice in choices],
            default=Tuning.tuning,
            required=True,
            format_func=str.capitalize,
            **described,
        )
    )


def choose_pair_counts(pool: int) -> list[Budget]:
    options = _pair_options(pool)
    chosen = st.pills(
        "Pairs",
        options,
        selection_mode="multi",
        default=[*options[:-1][:4], ALL],
        **kept(f"pair counts:{len(options)}"),
    )
    return parse_budgets(chosen) if chosen else []


def choose_pair_count(pool: int) -> Budget:
    options = _pair_options(pool)
    chosen = st.pills(
        "Pairs",
        options,
        default=str(BUDGET) if str(BUDGET) in options else ALL,
        required=True,
        **kept(f"pair count:{len(options)}"),
    )
    return parse_budget(chosen)


def _pair_options(pool: int) -> list[str]:
    return [*(str(count) for count in scales.PAIRS if count < 0.9 * pool), ALL]
