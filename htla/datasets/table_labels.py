"""A table's labels: in one column or in one for each class, and with one a document or several."""

from collections import Counter
from collections.abc import Mapping, Sequence

from htla.datasets import label_cells, label_columns
from htla.datasets.classes import NO_CLASS, joined
from htla.datasets.corpus import Row
from htla.datasets.labels import CLASSES_SHOWN, label_key
from htla.errors import Message, Remedy
from htla.tables import InputTable, Schema
from htla.tables.sheets import Place, notices_at
from htla.wording import first_few

_UNMARKED = "no mark, so the document counts as unlabelled. For one that has no class, write 0"


def several_left_out(schema: Schema) -> str:
    """The notice for cells with several labels, where a document has one."""
    cause = "several labels in one cell, which are left out"
    if schema.classes:
        return Message(cause, ". To keep them, use ", Remedy("project_labels"))
    is_open = schema.several is None
    return (
        Message(cause, ". To keep them, give ", Remedy("several_labels", "yes"))
        if is_open
        else cause
    )


class TableLabels:
    """The labels of a file of documents. `notices` gathers what its owner should know of them."""

    def __init__(self, table: InputTable, side: str) -> None:
        is_open = table.options.label_columns or not table.has("label")
        self.columns = (
            label_columns.find(table) if is_open and "label" in table.schema.names else {}
        )
        self.table, self.notices = table, list[str]()
        self._marked: dict[Place, list[str] | None] = {}
        if self.columns:
            optional = *table.schema.optional, "label"
            self.table = table.expecting(optional=optional).with_columns({"label": ""})
            self._marked = label_columns.read(self.table, self.columns)
            if not label_columns.says_no(self._marked.values()):
                self._fill_blank_rows(side)

    def cell(self, place: Place, cells: Mapping[str, str]) -> str:
        if self.columns:
            return label_columns.as_cell(self._marked[place])
        return cells.get("label", "")

    def is_prediction(self, place: Place, cells: Mapping[str, str]) -> bool:
        """Whether the row is one of our own predictions, as it went out."""
        label = joined(self._marked[place] or ()) if self.columns else cells.get("label")
        return bool(cells.get("basis")) and cells.get("predicted") == label

    def resolve(self, rows: Sequence[Row]) -> tuple[bool, dict[str, str | None]]:
        """Whether a document may have several labels, and the label that each of these cells is."""
        schema, several = self.table.schema, self.table.options.several_labels
        cells, classes = [row.label for row in rows], list(schema.classes)
        of_sources = [row.label for row in rows if row.source]
        if schema.several is not None:
            several = schema.several
        elif self.columns:
            several = self._conclude_from_columns(several)
        elif several is None:
            several, notice = label_cells.conclude(self.table.name, of_sources)
            self.notices += [notice] if notice else []
        elif not several:
            classes += [cell for cell, _ in Counter(label_cells.plain_cells(cells)).most_common()]
        labels = label_cells.spellings(cells, classes, several)
        if several and "" in of_sources and NO_CLASS not in labels.values():
            self.notices.append(
                f"{self.table.name}: an empty cell is unlabelled, as {of_sources.count(''):,} are. "
                f"For a document that has no class, write {NO_CLASS}."
            )
        return several, labels

    def _conclude_from_columns(self, several: bool | None) -> bool:
        if several is None:
            several = any(len(names) != 1 for names in self._marked.values() if names is not None)
        titles = first_few(
            [repr(t) for t in self.columns if label_key(t) != NO_CLASS], CLASSES_SHOWN
        )
        each = "may have several labels, or none" if several else "has one label"
        self.notices.append(
            f"{self.table.name}: the classes are the columns {titles}, and a document {each}."
        )
        return several

    def _fill_blank_rows(self, side: str) -> None:
        """Where only the classes are marked, a blank source row has none.

        So has a blank target row, but only if the table's target rows are marked at least half as
        often as its source ones. Fewer marks are a start, and no more.
        """
        sources = {at for at, cells in self.table.rows() if side == "source" or cells.get("source")}
        targets, marked = self._marked.keys() - sources, {at for at, x in self._marked.items() if x}
        in_sources, in_targets = len(marked & sources), len(marked & targets)
        is_whole = sources and 2 * in_targets * len(sources) >= in_sources * len(targets)
        self._marked |= {at: [] for at in (sources | targets if is_whole else sources) - marked}
        unlabelled = [at for at, names in self._marked.items() if names is None and in_targets]
        self.notices += notices_at(self.table.name, {_UNMARKED: unlabelled})
