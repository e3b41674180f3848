"""The controls that several pages have."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

import streamlit as st

from htla import datasets
from htla.active.strategies import STRATEGIES, Strategy
from htla.analysis.costs import UNITS
from htla.config import DMMC, SimulatorConfig
from htla.dashboard.components import widgets
from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.state import scales, session
from htla.dashboard.state.view import MODELS, TABLE, UPLOAD, limits
from htla.datasets import simulator
from htla.experiments.splits import ALL, Budget, parse_budget
from htla.models.methods import Method
from htla.numerics import Floats

AUTO = "auto"
TABLES = {TABLE: "Your table", UPLOAD: "Your upload"}
KERNELS = {"linear": "Linear", "rbf": "RBF"}


def choose_data() -> None:
    """The corpus's controls. They offer a table that the server opened on, or this visitor's."""
    view = session.current_view()
    titles = {name: TABLES[name] for name in session.tables()}
    titles |= {name: family.title for name, family in datasets.FAMILIES.items()}
    family = view.data.partition(":")[0]

    def move(data: str) -> None:
        view.move_to(data)
        session.change()

    def open_family(name: str) -> None:
        move(name if name in TABLES else next(iter(_pairs(name))))

    index, binding = list(titles).index(family), widgets.binding("corpus", family, open_family)
    st.selectbox("Corpus", titles, index, titles.__getitem__, **binding)
    if family not in TABLES:
        pairs = _pairs(family)
        pairs.setdefault(view.data, datasets.find(view.data)[1].title)
        index, binding = list(pairs).index(view.data), widgets.binding(family, view.data, move)
        st.selectbox("Language pair", pairs, index, pairs.__getitem__, **binding)
    if family == simulator.FAMILY.name:
        _choose_simulation()


def _pairs(family: str) -> dict[str, str]:
    """The titles of a corpus's pairs, with those on disk first."""
    pairs = {spec: datasets.find(spec)[1] for spec in datasets.FAMILIES[family].specs}
    return {spec: pairs[spec].title for spec in sorted(pairs, key=lambda s: not pairs[s].on_disk())}


def _choose_simulation() -> None:
    view = session.current_view()
    simulation = simulator.controls(view.data.partition(":")[2], view.simulation_on(view.data))
    with st.expander("Simulator"):
        for name in SimulatorConfig.options():
            value = getattr(simulation, name)
            binding = widgets.binding(f"{name}-{view.data}", value, partial(_change, name))
            st.slider(
                value=value, step=0.05, **limits(name), **widgets.label_and_help(name), **binding
            )


def _change(name: str, value: object) -> None:
    session.change(**{name: None if value == AUTO else value})


def choose_parameters(spectrum: Floats, without: Collection[str] = ()) -> None:
    view, auto = session.current_view(), float(spectrum[-1])
    if "gamma" not in without:
        about, value = widgets.label_and_help("gamma"), view.gamma or AUTO
        about["help"] += f" Here it is {auto:.3g} on the first seed."
        ticks = {AUTO, value, *scales.gamma_ticks(spectrum)}
        st.select_slider(
            options=sorted(ticks, key=lambda tick: auto if tick == AUTO else tick),
            value=value,
            format_func=widgets.tick_text,
            **about,
            **widgets.binding(f"gamma-{view.data}", value, partial(_change, "gamma")),
        )
    others = {"mu": scales.decades(-6, -1), "lam": scales.decades(-3, 2), "rank": scales.RANKS}
    for name in (name for name in others if name not in without):
        widgets.slider(name, others[name])


def choose_run(spectrum: Floats) -> None:
    """The controls of everything that decides the strategies' curves."""
    view = session.current_view()
    widgets.slider("k", scales.BATCHES)
    choose_parameters(spectrum)
    with st.container(horizontal=True):
        widgets.number("rounds")
        widgets.number("seeds")
    choose_named("strategy", "Strategies", STRATEGIES)
    widgets.segments("model", titles=MODELS, **widgets.label_and_help("model"))
    if view.model != DMMC:
        st.caption(
            "The refined model leans less on γ, μ and λ. Choose DMMC to see their full effect."
        )
    units = {unit: unit.capitalize() for unit in UNITS}
    widgets.segments("pay", titles=units, **widgets.label_and_help("pay"))
    widgets.segments(
        "kernel",
        "Kernel of Active (paper)",
        KERNELS,
        view.kernel_on(view.data),
        help="The paper names none. Each corpus starts on the one that did better on it.",
    )


def choose_named(name: str, label: str, known: Mapping[str, Strategy | Method]) -> Sequence[str]:
    about = "\n\n".join(
        f"**{escape_markdown(entry.title)}.** {entry.description}" for entry in known.values()
    )
    return widgets.pills(
        name, label, {key: entry.title for key, entry in known.items()}, help=about
    )


def choose_look(label: str) -> str:
    """A control for which of the chosen strategies a detail is about."""
    names = session.current_view().strategy[::-1]
    return str(widgets.segments("look", label, {n: STRATEGIES[n].title for n in names}, names[0]))


def choose_pair_count(pool: int) -> Budget:
    return parse_budget(widgets.segments("at", "Pairs", pair_options(pool), ALL))


def pair_options(pool: int) -> dict[str, str]:
    counts = [*(str(count) for count in scales.PAIRS if count < 0.9 * pool), ALL]
    return dict(zip(counts, counts, strict=True))
