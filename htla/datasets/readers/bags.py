"""Webis-CLS-10 and multilingual Reuters: archives of bags of words, one document a line."""

import codecs
import math
from collections.abc import Callable, Sequence
from pathlib import Path

from htla.datasets.corpus import CorpusContent, CorpusFamily, LanguagePair, Row, content_from_rows
from htla.datasets.storage import ArchiveUpstream, CorpusFiles
from htla.errors import InputError

Document = tuple[str, str]  # Its `term:number …` entries, and its label.
PopLabel = Callable[[list[str]], str]  # Removes the label from a line's fields; "" if it has none.


def _read_bags(path: Path, pop_label: PopLabel) -> list[Document]:
    documents = []
    # Tokens may hold any Unicode separator, so only ASCII ends a line or a field.
    lines = path.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines()
    for number, line in enumerate(lines, start=1):
        if fields := [field.decode(errors="replace") for field in line.split()]:
            label = pop_label(fields)
            if not label or not all(map(_is_entry, fields)):
                raise InputError(
                    f"{path} is damaged at line {number}: expected a label and `term:number`s."
                )
            documents.append((" ".join(fields), label))
    return documents


def _is_entry(field: str) -> bool:
    _, colon, number = field.rpartition(":")
    try:
        return bool(colon) and math.isfinite(float(number))
    except ValueError:
        return False


def _read_parallel(paths: Sequence[Path], pop_label: PopLabel) -> list[Row]:
    """Rows from a source and a target file that match line for line, numbered from 1."""
    sources, targets = (_read_bags(path, pop_label) for path in paths)
    if len(sources) != len(targets):
        raise InputError(
            f"{paths[0]} and {paths[1]} should match line for line, "
            f"but hold {len(sources):,} and {len(targets):,} documents."
        )
    pairs = enumerate(zip(sources, targets, strict=True), start=1)
    # A document with no words in one language can be neither translated nor classified.
    return [Row(str(n), a, b, label) for n, ((a, label), (b, _)) in pairs if a and b]


_CLS_LANGUAGES = {"de": "German", "fr": "French", "jp": "Japanese"}
_CLS_DOMAINS = {"books": "books", "dvd": "DVDs", "music": "music"}
_CLS_LABEL = "#label#:"
_CLS_PATHS = {
    f"{domain}-{code}": (
        f"en/{domain}/train.processed",  # The labelled reviews.
        f"{code}/{domain}/trans/en/{domain}/test.processed",  # The pool.
        f"{code}/{domain}/test.processed",  # The pool's originals.
        f"{code}/{domain}/train.processed",  # The target reviews.
    )
    for code in _CLS_LANGUAGES
    for domain in _CLS_DOMAINS
}
_CLS_UPSTREAM = ArchiveUpstream(
    url="https://zenodo.org/record/3251672/files/cls-acl10-processed.tar.gz",
    names=("cls-acl10-processed.tar.gz",),
    paths=frozenset(path for paths in _CLS_PATHS.values() for path in paths),
)


def _cls_pair(name: str) -> LanguagePair | None:
    if name not in _CLS_PATHS:
        return None
    domain, code = name.split("-")
    files = CorpusFiles("cls-acl10-processed", _CLS_PATHS[name], _CLS_UPSTREAM)
    return LanguagePair(
        "English", _CLS_LANGUAGES[code], lambda _: _read_cls(files), files, _CLS_DOMAINS[domain]
    )


def _read_cls(files: CorpusFiles) -> CorpusContent:
    """Lines of `token:count … #label#:positive`, with one fixed split."""

    def pop_label(fields: list[str]) -> str:
        return fields.pop().removeprefix(_CLS_LABEL) if fields[-1].startswith(_CLS_LABEL) else ""

    first, *parallel, last = files.local_paths()
    labelled, target = _read_bags(first, pop_label), _read_bags(last, pop_label)
    rows = [Row(f"L{n}", bag, "", label) for n, (bag, label) in enumerate(labelled, 1) if bag]
    rows += [row._replace(id=f"P{row.id}", label="") for row in _read_parallel(parallel, pop_label)]
    rows += [Row(f"T{n}", "", bag, label) for n, (bag, label) in enumerate(target, 1) if bag]
    return content_from_rows(rows)


_REUTERS_LANGUAGES = {"FR": "French", "GR": "German", "IT": "Italian", "SP": "Spanish"}
_REUTERS_PATHS = {view: f"{view}/Index_EN-{view}" for view in ("EN", *_REUTERS_LANGUAGES)}
_REUTERS_ZIP = "reuters+rcv1+rcv2+multilingual+multiview+text+categorization+test+collection.zip"
_REUTERS_UPSTREAM = ArchiveUpstream(
    url=f"https://archive.ics.uci.edu/static/public/259/{_REUTERS_ZIP}",
    names=(_REUTERS_ZIP, "rcv1rcv2aminigoutte.zip", "rcv1rcv2aminigoutte.tar.bz2"),
    paths=frozenset(_REUTERS_PATHS.values()),
)


def _reuters_pair(view: str) -> LanguagePair | None:
    if view not in _REUTERS_LANGUAGES:
        return None
    paths = _REUTERS_PATHS["EN"], _REUTERS_PATHS[view]
    files = CorpusFiles("rcv1rcv2aminigoutte", paths, _REUTERS_UPSTREAM)
    return LanguagePair("English", _REUTERS_LANGUAGES[view], lambda _: _read_reuters(files), files)


def _read_reuters(files: CorpusFiles) -> CorpusContent:
    """Lines of `LABEL index:weight …`, already weighted and signed, with no word list."""
    rows = _read_parallel(
        files.local_paths(), lambda fields: "" if ":" in fields[0] else fields.pop(0)
    )
    return content_from_rows(rows)


FAMILIES = (
    CorpusFamily(
        name="cls",
        title="Webis-CLS-10",
        about="Product reviews as word counts, positive or negative. "
        "Its pairs are machine-translated.",
        credit="Webis-CLS-10, collected and labelled by Prettenhofer and Stein (2010).",
        license="Research use.",
        pair_names=tuple(_CLS_PATHS),
        pair=_cls_pair,
    ),
    CorpusFamily(
        name="reuters",
        title="Reuters multilingual",
        about="News on six topics as numbered terms, with no word list. Machine-translated.",
        credit="Stories and topic codes by Reuters; "
        "collection by Amini, Usunier and Goutte (2009).",
        license="Research use.",
        pair_names=tuple(_REUTERS_LANGUAGES),
        pair=_reuters_pair,
    ),
)
