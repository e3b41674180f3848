"""The predicted labels, the list to review, and the words behind one label."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from htla.dashboard.components import uploads
from htla.dashboard.components.documents import fit_results, spreadsheets
from htla.dashboard.components.elements import escape_markdown, markdown
from htla.dashboard.state import waiting_uploads
from htla.dashboard.state.project_storage import StoredProject, file_stem
from htla.datasets.corpus import Row
from htla.datasets.labels import class_counts
from htla.datasets.table import NEW_DOCUMENTS, parse_rows
from htla.features.text import split_words
from htla.models.explanation import Explanation
from htla.projects import advice, recall_text
from htla.projects.state import ProjectState
from htla.reporting.charts.style import BLUE, ORANGE
from htla.wording import plural

MAX_ROWS_SHOWN = 1_000
WORDS_NAMED = 5
SHOWN_COLUMNS = ["target", "label", "probability", "risk", "review"]


def show(project: StoredProject, state: ProjectState) -> None:
    if not state.is_taught:
        st.info("Nothing links the languages yet: add some translations first.")
        return
    slot, above = f"new-{project.handle}", st.container()
    is_open = bool(waiting_uploads.get(slot))
    with (above if is_open else st.container()).expander("Label other documents instead", is_open):
        upload = uploads.receive("New target documents", slot)
        table = uploads.understand(slot, state.expecting(NEW_DOCUMENTS))
    with above:
        if not upload:
            _predictions(project, state)
        elif not table:
            st.info(f"There are no labels until {escape_markdown(upload.file.name)} is understood.")
        else:
            with uploads.reported():
                documents = parse_rows(table)
                uploads.warn(documents.notices)
                _predictions(project, state, documents.name, documents.rows)


def _predictions(
    project: StoredProject, state: ProjectState, name: str = "", new: Sequence[Row] = ()
) -> None:
    if not (table := fit_results.get(project, state, "predictions", new=new)):
        return
    predictions = table.frame().astype({"probability": float, "risk": float})
    origin = escape_markdown(f"of {name}" if name else f"of the project {project.name}")
    counts = escape_markdown(class_counts(predictions["label"], state.several))
    st.markdown(
        f"**{plural(len(predictions), 'document')} {origin} labelled:** {counts}. "
        + markdown(advice.review_summary(predictions))
    )
    if not (score := fit_results.get(project, state, "score")):
        return
    if not new and (cost := recall_text.cost_summary(score, len(state.targets))):
        st.markdown(escape_markdown(cost))
    uploads.warn(advice.prediction_warnings(state, score))
    ranked = predictions.sort_values(["review", "risk", "score"], ascending=[False, False, True])
    flagged = table._replace(rows=[table.rows[row] for row in ranked.index[ranked["review"]]])
    suffix = f"-{file_stem(name)}" if name else ""
    with st.container(horizontal=True):
        spreadsheets.download_buttons(project, f"labels{suffix}", table, "Labels")
        if 0 < len(flagged.rows) < len(table.rows):
            spreadsheets.download_buttons(project, f"review{suffix}", flagged, "Review list")

    left, right = st.columns([3, 2], gap="medium")
    shown = ranked.head(MAX_ROWS_SHOWN)
    probability = st.column_config.NumberColumn(format="%.2f")
    chosen = left.dataframe(
        shown[SHOWN_COLUMNS].dropna(axis=1, how="all"),
        height=280,
        hide_index=True,
        column_config={
            "target": st.column_config.TextColumn(width=190),
            "probability": probability,
            "risk": probability,
        },
        on_select="rerun",
        selection_mode="single-row",
        key=f"results-{hash(tuple(shown['id']))}",
    ).selection.rows
    limit = f", up to {MAX_ROWS_SHOWN:,}" if len(shown) < len(ranked) else ""
    hint = "" if name else " Correct a downloaded list, and upload it under Label a sample."
    left.caption(f"The riskiest come first{limit}. Tick a row to see why it got its label.{hint}")
    row = shown.iloc[chosen[0] if chosen else 0]
    with right.container(border=True, key="explanation"):
        if explanation := fit_results.get(project, state, "explanation", text=row["target"]):
            _explain(row["target"], explanation, is_given=row["basis"] == "person")


def _explain(text: str, explanation: Explanation, *, is_given: bool) -> None:
    label, other, effects = explanation
    largest = max(map(abs, effects.values()), default=0) or 1
    deciding = [word for word in effects if effects[word] > largest / 10][:WORDS_NAMED]
    reason = f"Mostly for: {', '.join(deciding)}" if deciding else "No word speaks for it"
    said = f"**{escape_markdown(label)}** rather than {escape_markdown(f'{other}. {reason}.')}"
    st.markdown(f"A person gave this label. The model says {said}" if is_given else said)

    def marked(piece: str) -> str:
        effect = effects.get(piece.casefold(), 0) / largest
        colour = (BLUE if effect > 0 else ORANGE).colour(round(abs(effect) / 2, 2))
        return f'<span style="background: {colour}">{escape(piece)}</span>'

    st.html(f'<p class="explained" dir="auto">{"".join(map(marked, split_words(text)))}</p>')
    st.caption("Without a blue word the label's lead would shrink, and without an orange one grow.")
