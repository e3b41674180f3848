"""The controls that several pages have."""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st
from cachetools.func import ttl_cache

from htla import datasets
from htla.active.strategies import LABELS, STRATEGIES
from htla.compute.splits import ALL, Budget, parse_budget
from htla.dashboard.components import widgets
from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.state import changed_settings, session
from htla.dashboard.state.opening import SLIDERS
from htla.dashboard.state.page_settings import (
    COMPLETION,
    LEARNER,
    TABLE,
    UPLOAD,
)
from htla.datasets.words import gatitos, lexicons
from htla.experiments.grids import gamma_ticks
from htla.features import embeddings
from htla.numerics import Floats
from htla.settings import DMMC
from htla.settings.prices import PER_WORD, Amount, Prices

FIELD_WIDTH = 114  # Two fit in the sidebar.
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
        widgets.slider(name, gamma_ticks(spectrum, view.gamma), view.data, help=about)


def choose_run(spectrum: Floats) -> None:
    """The controls of everything that decides the strategies' curves."""
    view = session.current_view()
    choose_parameters(spectrum, SLIDERS)
    if view.buys_words or LABELS in view.strategy:
        with st.container(horizontal=True, gap="xsmall"):
            choose_prices()
    with st.expander("More"):
        with st.container(horizontal=True):
            choose_parameters(spectrum, ("rounds", "seeds"))
        widgets.control("strategy")
        choose_the_rest(
            spectrum, [name for name in LEARNER if name not in SLIDERS], view.buys_words
        )
        if view.model != DMMC and embeddings.on_disk():
            widgets.control("encoder")


def choose_the_rest(spectrum: Floats, names: Iterable[str], has_words: bool) -> None:
    """These settings of the learner, the words' translator and the simulator's controls."""
    view = session.current_view()
    if has_words and view.data in gatitos.PAIRS:
        widgets.control("lexicon", default=lexicons.GATITOS)
    choose_parameters(spectrum, [name for name in names if name not in ("term_price", "encoder")])
    if simulation := view.simulator_controls(view.data):
        for name, value in vars(simulation).items():
            about = widgets.label_and_help(name) | widgets.binding(name, value)
            st.slider(min_value=0.0, max_value=1.0, value=value, step=0.05, **about)


def choose_prices() -> None:
    view = session.current_view()
    price_fields(view.prices(), view.term_price, session.change)


def price_fields(
    prices: Prices, term_price: float, store: Callable[..., None], scope: str = ""
) -> None:
    """Fields for the prices, each in money and with its unit. `store` takes them as keywords."""
    symbol = prices.symbol
    labels = {
        "price": f"{symbol} a {'word of text' if prices.per == PER_WORD else 'document'}",
        "word_price": f"{symbol} a single word",
        "label_price": f"{symbol} a label",
    }
    suggestion = widgets.tick_text(prices.resolved(term_price).word_price or 0)
    for name, setting in prices.settings().items():
        value, key = getattr(prices, name), f"{scope}{name}"

        def change(to: Any, name: str = name) -> None:
            store(**{name: to})

        if isinstance(setting, Amount):
            label = escape_markdown(labels[name] if symbol else f"Price{labels[name]}")
            hint = suggestion if name == "word_price" else None
            widgets.amount(
                key,
                setting,
                value,
                change,
                label=label,
                placeholder=hint,
                help=None,
                width=FIELD_WIDTH,
            )
        else:
            titles = setting.titles
            index, bound = list(titles).index(value), widgets.binding(key, value, change)
            st.selectbox(setting.title, titles, index, titles.get, width=FIELD_WIDTH, **bound)


def choose_metric(own: str) -> None:
    """The measure. The corpus's `own` is left out of the link."""

    def store(chosen: str) -> None:
        session.change(metric=None if chosen == own else chosen)

    bound = widgets.binding("metric choice", session.current_view().metric or own, store)
    widgets.control("metric", default=own, label_visibility="collapsed", **bound)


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
