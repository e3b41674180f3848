"""Webis-CLS-10: lines of `token:count … #label#:positive`, with one fixed split."""

from htla.datasets.corpus import CorpusContent, CorpusFamily, LanguagePair, Row, content_of
from htla.datasets.readers.bags import check_aligned, read_bags
from htla.datasets.storage import ArchiveUpstream, CorpusFiles

_LANGUAGES = {"de": "German", "fr": "French", "jp": "Japanese"}
_DOMAINS = {"books": "books", "dvd": "DVDs", "music": "music"}
_PAIRS = {f"{domain}-{code}": (domain, code) for code in _LANGUAGES for domain in _DOMAINS}
_LABEL = "#label#:"


def _paths(domain: str, language: str) -> tuple[str, ...]:
    """The labelled reviews, the pool, the pool's originals, and the target reviews."""
    return (
        f"en/{domain}/train.processed",
        f"{language}/{domain}/trans/en/{domain}/test.processed",
        f"{language}/{domain}/test.processed",
        f"{language}/{domain}/train.processed",
    )


_UPSTREAM = ArchiveUpstream(
    url="https://zenodo.org/record/3251672/files/cls-acl10-processed.tar.gz",
    names=("cls-acl10-processed.tar.gz",),
    paths=frozenset(path for pair in _PAIRS.values() for path in _paths(*pair)),
)


def _pair(name: str) -> LanguagePair | None:
    if name not in _PAIRS:
        return None
    domain, language = _PAIRS[name]
    files = CorpusFiles("cls-acl10-processed", _paths(domain, language), _UPSTREAM)
    return LanguagePair(
        "English", _LANGUAGES[language], lambda _: _read(files), files, _DOMAINS[domain]
    )


def _take_label(fields: list[str]) -> str:
    return fields.pop().removeprefix(_LABEL) if fields[-1].startswith(_LABEL) else ""


def _read(files: CorpusFiles) -> CorpusContent:
    paths = files.found()
    labelled, pool, originals, target = (read_bags(path, _take_label) for path in paths)
    check_aligned(paths[1:3], pool, originals)
    pairs = zip(pool, originals, strict=True)
    rows = [Row(f"L{n}", bag, "", label) for n, (bag, label) in enumerate(labelled, 1) if bag]
    rows += [Row(f"P{n}", a, b, "") for n, ((a, _), (b, _)) in enumerate(pairs, 1) if a and b]
    rows += [Row(f"T{n}", "", bag, label) for n, (bag, label) in enumerate(target, 1) if bag]
    return content_of(rows)


FAMILY = CorpusFamily(
    name="cls",
    title="Webis-CLS-10",
    about="Product reviews as word counts, positive or negative. Its pairs are machine-translated.",
    credit="Webis-CLS-10, collected and labelled by Prettenhofer and Stein (2010).",
    terms="Research use.",
    listed=tuple(_PAIRS),
    pair=_pair,
)
