"""A returned sheet's column for each class, which counts beside its label column."""

from htla.datasets import label_columns
from htla.datasets.classes import joined, members
from htla.datasets.label_cells import spellings
from htla.datasets.labels import shortened
from htla.projects.marks import Mark
from htla.tables import InputTable
from htla.tables.sheets import Place, notices_at
from htla.wording import first_few


class ClassColumns:
    """The marks in a sheet's columns that are named for classes, if it has any."""

    def __init__(self, table: InputTable) -> None:
        self._name, self.titles = table.name, label_columns.find(table)
        self._several = bool(self.titles and table.schema.several)
        self._marked = label_columns.read(table, self.titles) if self.titles else {}
        self._disagreeing, self._blank = list[Place](), list[Place]()
        if not self._several:
            return
        typed, classes = table.cells(table.title("label")), table.schema.classes
        # Predictions go out with every mark set. Where labels are typed, a gap is only a gap.
        count = (
            0 if any(typed) else label_columns.blank_rows_without_class([*self._marked.values()])
        )
        looked_at = [*self._marked][: None if table.has("predicted") else count]
        self._blank = [place for place in looked_at if self._marked[place] is None]
        self._marked |= {place: [] for place in self._blank}
        cells = ["", *typed, *map(label_columns.as_cell, self._marked.values())]
        self._spelt = spellings(cells, classes, several=True)
        self._lacking = set(classes) - set(self.titles.values())

    def label(self, place: Place, cell: str, predicted: str, mark: Mark | None) -> str:
        """The row's label: that of its marks or of its label cell, whichever a person changed."""
        by_marks = label_columns.as_cell(self._marked.get(place))
        if not (by_marks and self._several):
            return cell or by_marks
        written, marked = (self._spelt[each] or "" for each in (cell, by_marks))
        marked = joined([*members(marked, True), *self._lacking & {*members(written, True)}])

        def went_out(label: str) -> bool:
            by_mark = mark and (mark.had(label) or mark.had(label, predicted=True))
            return bool(by_mark or label == predicted)

        if written == marked or (written and went_out(marked)):
            return cell
        if not written or went_out(written):
            return marked
        self._disagreeing.append(place)
        return ""

    def notices(self) -> list[str]:
        problems = {
            "the label and the classes' columns disagree, so it is left out": self._disagreeing,
            "no mark, so the document counts as having no class": self._blank,
        }
        notices = notices_at(self._name, problems)
        if self._several and self._lacking:
            lacking = first_few([repr(shortened(each)) for each in sorted(self._lacking)])
            notices.append(f"{self._name} has no column for {lacking}, so only a label gives that.")
        return notices
