"""Corpora that come as bags of words, one document a line."""

import codecs
from collections.abc import Callable, Sequence
from pathlib import Path

from htla.errors import InputError

Document = tuple[str, str]  # Its `term:number …` entries, and its label.


def read_bags(path: Path, take_label: Callable[[list[str]], str]) -> list[Document]:
    """`take_label` removes a line's label from its fields, or gives "" if it has none."""
    documents = []
    # Tokens may hold any Unicode separator, so only ASCII ends a line or a field.
    lines = path.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines()
    for number, line in enumerate(lines, start=1):
        if fields := [field.decode(errors="replace") for field in line.split()]:
            label = take_label(fields)
            if not label or not all(map(_is_entry, fields)):
                raise InputError(
                    f"{path} is damaged at line {number}: expected a label and `term:number`s."
                )
            documents.append((" ".join(fields), label))
    return documents


def _is_entry(field: str) -> bool:
    _, colon, number = field.rpartition(":")
    try:
        return bool(colon) and float(number) >= 0
    except ValueError:
        return False


def check_aligned(
    paths: Sequence[Path], one: Sequence[Document], other: Sequence[Document]
) -> None:
    if len(one) != len(other):
        raise InputError(
            f"{paths[0]} and {paths[1]} should match line for line, "
            f"but hold {len(one):,} and {len(other):,} documents."
        )
