"""NusaX and SIB-200: a folder of labelled CSV or TSV files for each language, aligned on an id."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib import resources

from htla.datasets.corpus import CorpusContent, CorpusFamily, LanguagePair, Row, content_from_rows
from htla.datasets.storage import CorpusFiles, FileUpstream, published_checksums
from htla.errors import InputError


@dataclass(frozen=True)
class AlignedCorpus:
    """A corpus whose files are `<language>/<part>`. Its checksums say which there are."""

    folder: str
    upstream: FileUpstream
    columns: tuple[str, str, str]  # The files' names for the id, the text and the label.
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
        return sorted(self._paths, key=self.language_name)

    def pairs_from(self, source: str, first: str) -> tuple[str, ...]:
        others = (code for code in self.languages if code not in (source, first))
        return tuple(f"{source}-{target}" for target in (first, *others))

    def pair(self, name: str) -> LanguagePair | None:
        """The pair `source-target`. Any two of the languages make one, listed or not."""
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
        rows = [Row(str(n), text, targets[n][0], label) for n, (text, label) in sources.items()]
        return content_from_rows(rows)

    def documents(self, language: str) -> dict[int, tuple[str, str]]:
        """One language's text and label by id, in the order of the ids."""
        documents = {}
        for path in self.files(language).local_paths():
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
        return dict(sorted(documents.items()))


_NUSAX_COMMIT = "75b0be5d982348332509f296e10d9bf9cb66d60f"
NUSAX = AlignedCorpus(
    folder="nusax",
    upstream=FileUpstream(
        f"https://raw.githubusercontent.com/IndoNLP/nusax/{_NUSAX_COMMIT}/datasets/sentiment",
        published_checksums("nusax"),
    ),
    columns=("id", "text", "label"),
    delimiter=",",
    language_name=lambda code: code.replace("_", " ").title(),
)

# Model-written, from the FLORES-200 codes. A language's second script is named with it.
_SIB200_NAMES = (resources.files(__package__) / "sib200_languages.tsv").read_text(encoding="utf-8")
_SIB200_COMMIT = "593cea88519930f776c1a4a1980b6a35b39dca57"
SIB200 = AlignedCorpus(
    folder="sib200",
    upstream=FileUpstream(
        f"https://raw.githubusercontent.com/dadelani/sib-200/{_SIB200_COMMIT}/data/annotated",
        published_checksums("sib200"),
    ),
    columns=("index_id", "text", "category"),
    delimiter="\t",
    language_name=dict(line.split("\t") for line in _SIB200_NAMES.splitlines()).__getitem__,
)

FAMILIES = (
    CorpusFamily(
        name="nusax",
        title="NusaX",
        about="1,000 short opinions in English and 11 languages of Indonesia, in three sentiments.",
        credit="NusaX-Senti, with its translations and labels, by Winata et al. (2023).",
        license="CC BY-SA 4.0.",
        pair_names=NUSAX.pairs_from("english", first="javanese"),
        pair=NUSAX.pair,
    ),
    CorpusFamily(
        name="sib200",
        title="SIB-200",
        about="1,004 sentences in 205 languages and dialects, on seven topics.",
        credit="SIB-200, with its labels, by Adelani et al. (2024); sentences from FLORES-200.",
        license="CC BY-SA 4.0.",
        pair_names=SIB200.pairs_from("eng_Latn", first="swh_Latn"),
        pair=SIB200.pair,
    ),
)
