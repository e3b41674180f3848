"""Corpora: what data there is, who made it, and what is on disk."""

import streamlit as st

from htla import datasets
from htla.dashboard import site
from htla.dashboard.components.elements import download_corpus_button, escape_markdown
from htla.datasets.corpus import CorpusFamily
from htla.datasets.words import gatitos


def main() -> None:
    st.subheader("Corpora", anchor=False)
    st.write(
        "A corpus is looked for in the folder that `HTLA_DATA` names, then in your cache, and is "
        "otherwise downloaded. Its labels are the work of its makers: credit them with any result."
    )
    for family in datasets.FAMILIES.values():
        with st.container(border=True):
            show_family(family)
    with st.container(border=True):
        present = [code for code in gatitos.LANGUAGES if gatitos.files(code).on_disk()]
        names = {code: datasets.find(spec)[1].target for spec, code in gatitos.PAIRS.items()}
        listed = ", ".join(sorted(names.get(code, code) for code in present))
        st.markdown(f"**{gatitos.TITLE}.** {gatitos.ABOUT} It translates the single words.")
        st.caption(f"{gatitos.ATTRIBUTION} A page offers the download when it needs a language.")
        state = f"On disk ({len(present)} of {len(gatitos.LANGUAGES)})"
        st.markdown(f"**{state}:** {listed or 'none'}.")


def show_family(family: CorpusFamily) -> None:
    pairs = {spec: datasets.find(spec)[1] for spec in family.specs}
    absent = [spec for spec, pair in pairs.items() if not pair.on_disk()]
    present = [pair.title for spec, pair in pairs.items() if spec not in absent]
    st.markdown(f"**{family.title}.** {family.about}")
    st.caption(family.attribution)
    state = "Built in" if family.simulated else f"On disk ({len(present)} of {len(pairs)})"
    st.markdown(f"**{state}:** {escape_markdown('; '.join(present)) or 'none'}.")
    if absent:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            spec = st.selectbox(
                f"Get more of {family.title}",
                absent,
                format_func=lambda s: pairs[s].title,
                width=360,
            )
            download_corpus_button(pairs[spec].title, pairs[spec].files)


if __name__ == "__main__":
    site.run(main)
