"""A project's state as the tables and counts that its user gets."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from htla.datasets import label_columns
from htla.datasets.classes import NO_CLASS, indicators
from htla.datasets.corpus import TABLE_COLUMNS
from htla.projects import marks
from htla.projects.log import Kind
from htla.projects.recall_text import with_interval
from htla.projects.state import ProjectState
from htla.settings import PROJECT_SETTINGS
from htla.tables.writing import is_workbook, table_bytes

BATCH_COLUMNS = "id", "source", "target", "words", "example"
EXPORT_COLUMNS = "state", "batch", "replaced"  # After those of the table format.
PREDICTION_COLUMNS = "score", "probability", "review", "basis", "predicted", "risk"
PROBABILITY_PREFIX = "p_"  # Of a further column for each class.


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    classes: Sequence[str] = ()  # What a workbook offers for the label.
    several: bool = False

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows, columns=self.header)

    def file(self, name: str) -> bytes:
        if self.several and self.classes and is_workbook(name):
            return table_bytes(name, *self._with_class_columns())
        return table_bytes(name, self.header, self.rows, self.classes)

    def _with_class_columns(self) -> tuple[list[str], list[list[Any]]]:
        """The header and the rows, with a column for each class after the label."""
        at, is_blank = self.header.index("label") + 1, "predicted" not in self.header
        titles = [*map(label_columns.title_of, self.classes), *([NO_CLASS] if is_blank else [])]
        has = indicators([row[at - 1] for row in self.rows], np.array(self.classes), True)
        cells = [[""] * len(titles)] * len(has) if is_blank else has.astype(int).tolist()
        rows = [[*row[:at], *own, *row[at:]] for row, own in zip(self.rows, cells, strict=True)]
        return [*self.header[:at], *titles, *self.header[at:]], rows


def sheet(
    state: ProjectState,
    header: Sequence[str],
    rows: Sequence[Sequence[Any]],
    classes: Sequence[str] = (),
) -> Table:
    """A table that may come back, so each row has the project's mark."""
    marked = [
        (*row, marks.mark_of(state.identity, dict(zip(header, row, strict=True)))) for row in rows
    ]
    return Table((*header, marks.COLUMN), marked, classes, state.several)


def batch_table(state: ProjectState, documents: Sequence[int]) -> Table:
    """The sheet for the translator. With any single word, it has a column of examples."""
    examples = state.examples(documents)
    cells = [(*state.rows[i][:2], "", state.words_in(i), examples.get(i, "")) for i in documents]
    width = None if examples else -1
    return sheet(state, BATCH_COLUMNS[:width], [row[:width] for row in cells])


def sample_table(state: ProjectState, documents: Sequence[int]) -> Table:
    cells = [(state.rows[i].id, state.rows[i].target, "") for i in documents]
    return sheet(state, ("id", "target", "label"), cells, state.classes)


def export_table(state: ProjectState) -> Table:
    """The project in the table format, with each document's state in further columns."""
    states = dict.fromkeys([*state.outstanding(), *state.awaiting_label()], "outstanding")
    states |= dict.fromkeys(state.skipped, "skipped") | dict.fromkeys(state.translations, "owned")
    states |= dict.fromkeys(state.bought, "bought") | dict.fromkeys(state.labels, "labelled")
    states |= {state.targets[row]: "sampled" for row in state.target_labels.sample}
    paid = {entry.document for entry in state.log if entry.kind == Kind.TRANSLATION}
    rows = []
    for index in (*state.arrivals, *(i for i in state.terms if i in states or i in paid)):
        row, earlier = state.rows[index], state.on_record.get(index, [])
        row = row._replace(**{"target" if row.source else "label": state.known(index)})
        replaced = json.dumps(earlier, ensure_ascii=False) if earlier else ""
        rows.append((*row, states.get(index, ""), state.bought.get(index, ""), replaced))
    return sheet(state, (*TABLE_COLUMNS, *EXPORT_COLUMNS), rows)


def class_table(status: Mapping[str, Any]) -> pd.DataFrame:
    """A scored status as text, with a row for each class and each 95% interval in brackets."""
    rows = (
        (
            row["class"],
            row["documents"],
            with_interval(row, "recall"),
            with_interval(row, "precision"),
            row["predicted"],
        )
        for row in status["by_class"]
    )
    return pd.DataFrame(rows, columns=["class", "scored", "recall", "precision", "predicted"])


def confusion_table(status: Mapping[str, Any]) -> pd.DataFrame:
    """A scored status's counts, with a row for each true class and a column for each predicted."""
    return pd.DataFrame.from_dict(status["confusion"], orient="index")


def status_counts(state: ProjectState) -> dict[str, Any]:
    """The fields of a status that need no fit."""
    learner, words_bought = state.config.record(), state.words_bought
    terms_bought = len(state.bought.keys() & state.terms.keys())
    return {
        "pairs": len(state.translations),
        "bought": len(state.bought),
        "words": words_bought,
        "terms": len(state.translations) - state.document_pairs,
        "cost": words_bought + terms_bought * (state.config.term_price - 1.0),
        "spent": state.spent,
        "budget": state.settings.budget,
        **state.prices.record(),
        "outstanding": len(state.outstanding()),
        "skipped": sum(not state.current(i) for i in state.skipped),
        "labelled": sum(bool(state.rows[i].label) for i in state.sources),
        "pool": state.pool_size(),
        "target": len(state.targets),
        "labels": len(state.labels),
        "sampled": len(state.target_labels.sample),
        "awaiting_label": len(state.awaiting_label()),
        "classes": state.classes,
        "several_labels": state.several,
        "table_labels": state.settings.table_labels,
        "digest": state.digest,
        "strategy": state.settings.strategy,
        "seed": state.settings.seed,
        **{name: learner[name] for name in PROJECT_SETTINGS},
    }
