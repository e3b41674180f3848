"""The controls that several pages have."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import streamlit as st
from cachetools.func import ttl_cache

from htla import datasets
from htla.active.strategies import STRATEGIES, Strategy
from htla.analysis.costs import UNITS
from htla.compute.splits import ALL, Budget, parse_budget
from htla.dashboard.components import widgets
from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.state import scales, session, unusual
from htla.dashboard.state.opening import SLIDERS
from htla.dashboard.state.view import KERNELS, LEXICONS, MODELS, TABLE, UPLOAD, limits
from htla.datasets.words import gatitos, lexicons
from htla.models.methods import Method
from htla.numerics import Floats
from htla.settings import SimulatorConfig

AUTO = "auto"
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


def choose_simulation() -> None:
    view = session.current_view()
    if not (simulation := view.simulator_controls(view.data)):
        return
    for name in SimulatorConfig.options():
        value = getattr(simulation, name)
        binding = widgets.binding(name, value, partial(_change, name))
        st.slider(value=value, step=0.05, **limits(name), **widgets.label_and_help(name), **binding)


def _change(name: str, value: object) -> None:
    session.change(**{name: None if value == AUTO else value})


def choose_parameters(spectrum: Floats, names: Iterable[str] = unusual.COMPLETION) -> None:
    view = session.current_view()
    for name in names:
        value, about = getattr(view, name), widgets.label_and_help(name)
        if name == "gamma":
            about["help"] += f" Here it is {spectrum[-1]:.3g} on the first seed."
        ticks = [AUTO if tick is None else tick for tick in scales.ticks(name, value, spectrum)]
        value = AUTO if value is None else value
        # Another corpus has other ticks, so it needs another slider.
        binding = widgets.binding(name, value, partial(_change, name), scope=view.data)
        st.select_slider(
            options=ticks, value=value, format_func=widgets.tick_text, **about, **binding
        )


def choose_run(spectrum: Floats, *, with_price: bool) -> None:
    """The controls of everything that decides the strategies' curves."""
    choose_parameters(spectrum, SLIDERS)
    if with_price and session.current_view().buys_words:
        widgets.number("term_price", step=0.5, format="%g")
    with st.expander("More"):
        _choose_more(spectrum)


def _choose_more(spectrum: Floats) -> None:
    view = session.current_view()
    with st.container(horizontal=True):
        widgets.number("rounds")
        widgets.number("seeds")
    widgets.number("labels", step=10)
    choose_named("strategy", "Strategies", STRATEGIES)
    if view.buys_words and view.data in gatitos.PAIRS:
        _choose_lexicon()
    widgets.segments("model", titles=MODELS, **widgets.label_and_help("model"))
    choose_parameters(spectrum, ["rank"])
    units = {unit: unit.capitalize() for unit in UNITS}
    widgets.segments("pay", titles=units, **widgets.label_and_help("pay"))
    widgets.segments("kernel", "Kernel of Active (paper)", KERNELS, help="The paper names none.")
    choose_simulation()


def _choose_lexicon() -> None:
    about = "A dictionary that people wrote, or the pool's own translations, which flatter."
    widgets.segments("lexicon", "Words are translated by", LEXICONS, lexicons.GATITOS, help=about)


def show_unusual(names: Iterable[str], *, opening: bool = False) -> None:
    """One line with those of these settings that are not as usual, and their resets."""
    settings = unusual.unusual(session.current_view(), names, opening=opening)
    with st.container(key="unusual", horizontal=True, gap="xsmall", wrap=False):
        if not settings:
            st.empty()  # Or the last run's popover stays until this run's results are in.
            return
        line = escape_markdown(" · ".join(each.text for each in settings))
        with st.popover(line, type="tertiary", key="settings"):
            for name, text, usual in settings:
                widgets.button(f"Reset {escape_markdown(text)}", {name: usual}, type="tertiary")
        everything = {each.name: each.usual for each in settings}
        widgets.button(":blue[Reset settings]", everything, type="tertiary")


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
