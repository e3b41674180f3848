"""The controls that several pages have."""

from collections.abc import Iterable

import streamlit as st
from cachetools.func import ttl_cache

from htla import datasets
from htla.active.strategies import STRATEGIES
from htla.compute.splits import ALL, Budget, parse_budget
from htla.dashboard.components import widgets
from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.state import changed_settings, scales, session
from htla.dashboard.state.opening import SLIDERS
from htla.dashboard.state.page_settings import (
    COMPLETION,
    RUN,
    SIMULATION,
    TABLE,
    UPLOAD,
)
from htla.datasets.words import gatitos, lexicons
from htla.numerics import Floats

TABLES = {TABLE: "Your table", UPLOAD: "Your upload"}


def choose_data() -> None:
    """The corpus and the pair. They offer a table that the server opened on, or this visitor's."""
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
        pairs = dict(_pairs(family))
        pairs.setdefault(view.data, datasets.find(view.data)[1].title)
        index, binding = list(pairs).index(view.data), widgets.binding("pair", view.data, move)
        st.selectbox("Language pair", pairs, index, pairs.__getitem__, **binding)


@ttl_cache(ttl=10)  # Looking for hundreds of files would be felt at every click.
def _pairs(family: str) -> dict[str, str]:
    """The titles of a corpus's pairs, with those on disk first."""
    pairs = {spec: datasets.find(spec)[1] for spec in datasets.FAMILIES[family].specs}
    return {spec: pairs[spec].title for spec in sorted(pairs, key=lambda s: not pairs[s].on_disk())}


def choose_parameters(spectrum: Floats, names: Iterable[str] = COMPLETION) -> None:
    view = session.current_view()
    for name in names:
        if name != "gamma":
            widgets.control(name)
            continue
        about = f"{COMPLETION[name].help} Here it is {spectrum[-1]:.3g} on the first seed."
        # Another corpus has other ticks, so it needs another slider.
        widgets.slider(name, scales.gamma_ticks(spectrum, view.gamma), view.data, help=about)


def choose_run(spectrum: Floats, *, with_price: bool) -> None:
    """The controls of everything that decides the strategies' curves."""
    view = session.current_view()
    choose_parameters(spectrum, SLIDERS)
    if with_price and view.buys_words:
        widgets.control("term_price")
    with st.expander("More"):
        with st.container(horizontal=True):
            choose_parameters(spectrum, first := ("rounds", "seeds"))
        widgets.control("strategy")
        if view.buys_words and view.data in gatitos.PAIRS:
            widgets.control("lexicon", default=lexicons.GATITOS)
        placed = {*SLIDERS, *first, *SIMULATION, "term_price", "strategy", "lexicon"}
        choose_parameters(spectrum, [name for name in RUN if name not in placed])
        if simulation := view.simulator_controls(view.data):
            for name, value in vars(simulation).items():
                about = widgets.label_and_help(name) | widgets.binding(name, value)
                st.slider(min_value=0.0, max_value=1.0, value=value, step=0.05, **about)


def offer_dictionary() -> None:
    """A button to a pair that GATITOS has: of this corpus if it has one, and on disk if one is."""
    view = session.current_view()
    if view.data in gatitos.PAIRS:
        return
    family = view.data.partition(":")[0]
    specs = [spec for spec in gatitos.PAIRS if spec.startswith(f"{family}:")] or [*gatitos.PAIRS]
    other = max(specs, key=lambda s: (datasets.find(s)[1].on_disk(), gatitos.on_disk_for(s)))

    def move() -> None:
        view.move_to(other)
        session.change()

    st.button(f"Try {datasets.find(other)[1].target}, with a real dictionary", on_click=move)


def show_changed(names: Iterable[str], *, opening: bool = False) -> None:
    """One line with those of these settings that are not as usual, and their resets."""
    settings = changed_settings.of(widgets.view_in_use(), names, opening=opening)
    with st.container(key="changed", horizontal=True, gap="xsmall", wrap=False):
        if not settings:
            st.empty()  # Or the last run's popover stays until this run's results are in.
            return
        line = escape_markdown(" · ".join(each.text for each in settings))
        with st.popover(line, type="tertiary", key="settings"):
            for name, text, usual in settings:
                widgets.button(f"Reset {escape_markdown(text)}", {name: usual}, type="tertiary")
        everything = {each.name: each.usual for each in settings}
        widgets.button(":blue[Reset settings]", everything, type="tertiary")


def choose_look(label: str) -> str:
    """A control for which of the chosen strategies a detail is about."""
    names = session.current_view().strategy[::-1]
    return str(widgets.segments("look", label, {n: STRATEGIES[n].title for n in names}, names[0]))


def choose_pair_count(pool: int) -> Budget:
    return parse_budget(widgets.segments("at", titles=pair_options(pool), default=ALL))


def pair_options(pool: int) -> dict[str, str]:
    counts = widgets.titles_of("pairs")
    return {count: count for count in counts if count == ALL or int(count) < 0.9 * pool}
