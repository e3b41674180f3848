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
    def __init__(self, table: InputTable) -> None:
        self._table, self.titles = table, label_columns.find(table)
        self._disagreeing: list[Place] = []
        self._blank: list[Place] = []
        self._marked = label_columns.read(table, self.titles) if self.titles else {}
        classes, several = table.schema.classes, bool(table.schema.several)
        self._lacking = set(classes) - set(self.titles.values())
        if self.titles:
            cells = [
                *table.cells(table.title("label")),
                *map(label_columns.as_cell, self._marked.values()),
            ]
            self._spelt = spellings(["", *cells], classes, several)
        looked_at = label_columns.blank_rows_without_class(list(self._marked.values()))
        # Predictions go out with every mark set, and where labels are typed, a gap is only a gap.
        has_typed = any(table.cells(table.title("label")))
        count = len(self._marked) if table.has("predicted") else 0 if has_typed else looked_at
        self._looked_at = set(list(self._marked)[:count] if several else ())

    def label(self, place: Place, cell: str, predicted: str, mark: Mark | None) -> str:
        """The row's label: that of its marks or of its label cell, whichever a person changed."""
        if (names := self._marked.get(place)) is None:
            if place not in self._looked_at:
                return cell
            self._blank += [] if cell else [place]
        written, several = self._spelt.get(cell) or "", bool(self._table.schema.several)
        if not (marked := self._spelt.get(label_columns.as_cell(names)) if several else None):
            marked = joined([]) if several else label_columns.as_cell(names)
        if not several:
            return cell or marked
        marked = joined(
            [*members(marked, True), *self._lacking.intersection(members(written, True))]
        )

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
        name = self._table.name
        problems = {
            "the label and the classes' columns disagree, so it is left out": self._disagreeing,
            "no mark, so the document counts as having no class": self._blank,
        }
        lacking = first_few([repr(shortened(each)) for each in sorted(self._lacking)])
        is_lacking = lacking and self.titles and self._table.schema.several
        absent = f"{name} has no column for {lacking}, so only the label column can give that."
        return [*notices_at(name, problems), *([absent] if is_lacking else [])]
