"""Corpora that keep each language in its own folder of labelled files, aligned on an id."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from htla.datasets.corpus import CorpusContent, LanguagePair, Row, content_of
from htla.datasets.storage import CorpusFiles, FileUpstream
from htla.errors import InputError


@dataclass(frozen=True)
class AlignedCorpus:
    folder: str
    upstream: FileUpstream
    columns: tuple[str, str, str]  # What it calls the id, the text and the label.
    delimiter: str
    language_name: Callable[[str], str]

    @cached_property
    def _paths(self) -> dict[str, tuple[str, ...]]:
        paths: dict[str, tuple[str, ...]] = {}
        for path in self.upstream.checksums:
            language = path.partition("/")[0]
            paths[language] = (*paths.get(language, ()), path)
        return paths

    @property
    def languages(self) -> list[str]:
        return sorted(self._paths)

    def pairs_from(self, source: str, first: str) -> tuple[str, ...]:
        others = sorted(self._paths.keys() - {source, first})
        return tuple(f"{source}-{target}" for target in (first, *others))

    def pair(self, name: str) -> LanguagePair | None:
        """Any two of the languages make a pair, listed or not."""
        source, _, target = name.partition("-")
        if source == target or not {source, target} <= self._paths.keys():
            return None
        return LanguagePair(
            self.language_name(source),
            self.language_name(target),
            read=lambda _: self._read(source, target),
            files=self.files(source, target),
        )

    def files(self, *languages: str) -> CorpusFiles:
        paths = tuple(path for language in languages for path in self._paths[language])
        return CorpusFiles(self.folder, paths, self.upstream)

    def _read(self, source: str, target: str) -> CorpusContent:
        sources, targets = self.documents(source), self.documents(target)
        if unmatched := sources.keys() ^ targets.keys():
            raise InputError(
                f"The {self.folder} files of {source} and {target} do not align: "
                f"id {min(unmatched)} is in only one of them."
            )
        in_order = sorted(sources.items())
        return content_of(
            [Row(str(id_), text, targets[id_][0], label) for id_, (text, label) in in_order]
        )

    def documents(self, language: str) -> dict[int, tuple[str, str]]:
        documents = {}
        for path in self.files(language).found():
            with path.open(encoding="utf-8-sig", newline="") as file:
                records = csv.DictReader(file, delimiter=self.delimiter, restval="")
                try:
                    for record in records:
                        id_, text, label = (record[column].strip() for column in self.columns)
                        if not (text and label):
                            raise ValueError("an empty cell")
                        documents[int(id_)] = text, label
                except (KeyError, ValueError, csv.Error):
                    raise InputError(
                        f"{path} is damaged near line {records.line_num}: "
                        f"expected UTF-8 with the columns {', '.join(self.columns)}."
                    ) from None
        return documents
