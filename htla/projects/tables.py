"""A project's state as the tables and counts that its user gets."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from htla.datasets.corpus import TABLE_COLUMNS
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


def batch_table(state: ProjectState, documents: Sequence[int]) -> Table:
    """The sheet for the translator. With any single word, it has a column of examples."""
    cells = [(*state.rows[i][:2], "", state.words_in(i), state.terms.get(i, "")) for i in documents]
    width = -1 if state.terms.keys().isdisjoint(documents) else None
    return Table(BATCH_COLUMNS[:width], [row[:width] for row in cells])


def sample_table(state: ProjectState, documents: Sequence[int]) -> Table:
    cells = [(state.rows[i].id, state.rows[i].target, "") for i in documents]
    return Table(("id", "target", "label"), cells, state.classes)


def export_table(state: ProjectState) -> Table:
    """The project in the table format, with each document's state in further columns."""
    states = dict.fromkeys([*state.outstanding(), *state.awaiting_label()], "outstanding")
    states |= dict.fromkeys(state.skipped, "skipped") | dict.fromkeys(state.versions, "owned")
    states |= dict.fromkeys(state.bought, "bought")
    states |= dict.fromkeys(state.label_versions, "labelled")
    states |= dict.fromkeys(filter(state.current, state.drawn), "sampled")
    rows = []
    for index, row in enumerate(state.rows):
        earlier = state.on_record.get(index, [])
        if index in state.terms and not (index in states or earlier):
            continue  # A word of a withdrawn batch.
        if current := state.current(index):
            if not row.source and row.label not in ("", current, *earlier):
                earlier = [row.label, *earlier]
            row = row._replace(target=current) if row.source else row._replace(label=current)
        replaced = json.dumps(earlier, ensure_ascii=False) if earlier else ""
        rows.append((*row, states.get(index, ""), state.bought.get(index, ""), replaced))
    return Table((*TABLE_COLUMNS, *EXPORT_COLUMNS), rows)


def history_table(state: ProjectState) -> Table:
    """Each addition, with how many of its entries are withdrawn and its first one."""
    rows = []
    for number, entries in enumerate(state.additions, start=1):
        first, withdrawn = entries[0], sum(entry.number in state.withdrawn for entry in entries)
        labels = sum(not state.rows[entry.document].source for entry in entries)
        sample = state.rows[first.document].id, " ".join(first.text[:40].split())
        rows.append((number, first.added[:19], len(entries) - labels, labels, withdrawn, *sample))
    return Table(("addition", "time", "translations", "labels", "withdrawn", "id", "target"), rows)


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
        "pairs": len(state.versions),
        "bought": len(state.bought),
        "words": words_bought,
        "terms": len(state.versions) - state.document_pairs,
        "cost": words_bought + terms_bought * (state.settings.learner.term_price - 1.0),
        "outstanding": len(state.outstanding()),
        "skipped": sum(not state.current(i) for i in state.skipped),
        "labelled": sum(bool(state.rows[i].label) for i in state.sources),
        "pool": state.pool_size(),
        "target": len(state.targets),
        "labels": len(state.label_versions),
        "sampled": len(state.target_labels.sample),
        "awaiting_label": len(state.awaiting_label()),
        "classes": state.classes,
        "table_labels": state.settings.table_labels,
        "digest": state.digest,
        "strategy": state.settings.strategy,
        "seed": state.settings.seed,
        **{name: learner[name] for name in PROJECT_SETTINGS},
    }
