"""Multilingual Reuters: lines of `LABEL index:weight …`, already weighted, with no word list."""

from htla.datasets.corpus import CorpusContent, CorpusFamily, LanguagePair, Row, content_of
from htla.datasets.readers.bags import check_aligned, read_bags
from htla.datasets.storage import ArchiveUpstream, CorpusFiles

_LANGUAGES = {"FR": "French", "GR": "German", "IT": "Italian", "SP": "Spanish"}
_ZIP = "reuters+rcv1+rcv2+multilingual+multiview+text+categorization+test+collection.zip"


def _path(view: str) -> str:
    return f"{view}/Index_EN-{view}"


_UPSTREAM = ArchiveUpstream(
    url=f"https://archive.ics.uci.edu/static/public/259/{_ZIP}",
    names=(_ZIP, "rcv1rcv2aminigoutte.zip", "rcv1rcv2aminigoutte.tar.bz2"),
    paths=frozenset(map(_path, ["EN", *_LANGUAGES])),
)


def _pair(view: str) -> LanguagePair | None:
    if view not in _LANGUAGES:
        return None
    files = CorpusFiles("rcv1rcv2aminigoutte", (_path("EN"), _path(view)), _UPSTREAM)
    return LanguagePair("English", _LANGUAGES[view], lambda _: _read(files), files)


def _take_label(fields: list[str]) -> str:
    return "" if ":" in fields[0] else fields.pop(0)


def _read(files: CorpusFiles) -> CorpusContent:
    paths = files.found()
    english, translated = (read_bags(path, _take_label) for path in paths)
    check_aligned(paths, english, translated)
    stories = enumerate(zip(english, translated, strict=True), start=1)
    # A story with no words in one language can be neither translated nor classified.
    return content_of([Row(str(n), a, b, label) for n, ((a, label), (b, _)) in stories if a and b])


FAMILY = CorpusFamily(
    name="reuters",
    title="Reuters multilingual",
    about="News on six topics as numbered terms, with no word list. Machine-translated.",
    credit="Stories and topic codes by Reuters; collection by Amini, Usunier and Goutte (2009).",
    terms="Research use.",
    listed=tuple(_LANGUAGES),
    pair=_pair,
)
