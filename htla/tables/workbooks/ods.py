"""Reading .ods files, which store a run of equal rows or cells once."""

from collections.abc import Iterator
from itertools import chain, repeat
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from htla.tables.files import MAX_CELL, MAX_COLUMNS
from htla.tables.sheets import column_letter
from htla.tables.workbooks.stored import Row, StoredSheet

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}


def read(archive: ZipFile, notes: list[str]) -> Iterator[StoredSheet]:
    if not archive.open("content.xml").read(100).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):
        raise PermissionError
    hidden_styles, runs, merged, top = set(), [], [], 0
    for _, element in iterparse(archive.open("content.xml")):
        if element.tag == f"{_STYLE}style":
            if any(each.get(f"{_TABLE}display") == "false" for each in element):
                hidden_styles.add(element.get(f"{_STYLE}name"))
        elif element.tag == f"{_TABLE}table-row":
            row, left = Row(), 0
            for cell in element:
                width = _count(cell, "columns-repeated")
                if (value := _value(cell)) != "":
                    row |= dict.fromkeys(range(left, left + min(width, MAX_COLUMNS + 1)), value)
                if (height := _count(cell, "rows-spanned")) > 1:
                    merged.append((top, top + height - 1, left))
                if cell.find(f"{_OFFICE}annotation") is not None:
                    notes.append(f"the comment on {column_letter(left)}{top + 1}")
                left += width
            height = _count(element, "rows-repeated")
            if row:
                runs.append(enumerate(repeat(row, height), start=top))
            top += height
            element.clear()
        elif element.tag == f"{_TABLE}table":
            is_hidden = element.get(f"{_TABLE}style-name") in hidden_styles
            yield StoredSheet(element.get(f"{_TABLE}name", ""), is_hidden, chain(*runs), merged)
            runs, merged, top = [], [], 0


def _value(cell: Element) -> object:
    if (number := cell.get(f"{_OFFICE}value")) is not None:
        return float(number)
    if date := cell.get(f"{_OFFICE}date-value"):
        return date.replace("T", " ").removesuffix(" 00:00:00")
    if truth := cell.get(f"{_OFFICE}boolean-value"):
        return truth.lower() == "true"
    return cell.get(f"{_OFFICE}string-value", "\n".join(map(_text, cell.findall(f"{_TEXT}p"))))


def _text(element: Element) -> str:
    if element.tag in _SPACES:
        return _SPACES[element.tag] * min(int(element.get(f"{_TEXT}c", 1)), MAX_CELL)
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
