"""A project's state as the tables and counts that its user gets."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from htla.datasets.corpus import TABLE_COLUMNS
from htla.projects import marks
from htla.projects.log import Kind
from htla.projects.state import ProjectState
from htla.settings import PROJECT_SETTINGS
from htla.tables.writing import table_bytes

BATCH_COLUMNS = "id", "source", "target", "words", "example"
EXPORT_COLUMNS = "state", "batch", "replaced"  # After those of the table format.
PREDICTION_COLUMNS = "score", "probability", "review", "basis", "predicted"  # After the label.


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    classes: Sequence[str] = ()  # What a workbook offers in the label column.

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows, columns=self.header)

    def file(self, name: str) -> bytes:
        return table_bytes(name, *self)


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
    return Table((*header, marks.COLUMN), marked, classes)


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
    """A scored status's precision and recall, with a row for each class."""
    return pd.DataFrame(status["by_class"]).astype({"precision": float, "recall": float})


def confusion_table(status: Mapping[str, Any]) -> pd.DataFrame:
    """A scored status's counts, with a row for each true class and a column for each predicted."""
    return pd.DataFrame.from_dict(status["confusion"], orient="index")


def status_counts(state: ProjectState) -> dict[str, Any]:
    """The fields of a status that need no fit."""
    learner, words_bought = state.settings.learner.record(), state.words_bought
    terms_bought = len(state.bought.keys() & state.terms.keys())
    return {
        "pairs": len(state.translations),
        "bought": len(state.bought),
        "words": words_bought,
        "terms": len(state.translations) - state.document_pairs,
        "cost": words_bought + terms_bought * (state.settings.learner.term_price - 1.0),
        "outstanding": len(state.outstanding()),
        "skipped": sum(not state.current(i) for i in state.skipped),
        "labelled": sum(bool(state.rows[i].label) for i in state.sources),
        "pool": state.pool_size(),
        "target": len(state.targets),
        "labels": len(state.labels),
        "sampled": len(state.target_labels.sample),
        "awaiting_label": len(state.awaiting_label()),
        "classes": state.classes,
        "table_labels": state.settings.table_labels,
        "digest": state.digest,
        "strategy": state.settings.strategy,
        "seed": state.settings.seed,
        **{name: learner[name] for name in PROJECT_SETTINGS},
    }
