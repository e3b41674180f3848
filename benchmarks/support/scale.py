"""How every benchmark starts, and the scale that it runs at.

A benchmark is a module of `benchmarks/` that ends with `run(__doc__, part, ...)`. A part takes a
`Scale`, prints its tables, and may return its targets. With `--tiny`, the same code runs in seconds
on a small simulated table. The tests do that for every benchmark.
"""

import argparse
import random
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import pandas as pd
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from htla.datasets.simulator.generator import DocumentGenerator
from htla.datasets.simulator.grammar import render

Value = TypeVar("Value")
Targets = dict[str, bool]  # Whether each was met.

ROOT = Path(__file__).parents[2]
TINY_DOCUMENTS = 240


@dataclass(frozen=True)
class Scale:
    tiny: bool
    develop: bool
    scratch: Path

    def size(self, full: Value, tiny: Value) -> Value:
        return tiny if self.tiny else full

    def tasks(self, report: Sequence[str], development: Sequence[str] = ()) -> list[str]:
        if self.tiny:
            return [self._simulated_table]
        return list(development if self.develop and development else report)

    def task(self, spec: str) -> str:
        return self.tasks([spec])[0]

    @property
    def lexicon(self) -> str | None:
        """Who translates single words: the pair's dictionary, which the simulated table lacks."""
        return "aligned" if self.tiny else None

    def seeds(self, count: int = 10) -> range:
        first = 0 if self.develop else 1_000
        return range(first, first + self.size(count, min(count, 2)))

    def options(self, seeds: int = 10) -> dict[str, object]:
        """The keywords that make `htla.run` and its like use these seeds, and no cache."""
        chosen = self.seeds(seeds)
        return {"seed": chosen[0], "seeds": len(chosen), "jobs": self.size(-1, 1), "cache": False}

    def map(self, function: Callable[..., Value], cases: Iterable[tuple]) -> list[Value]:
        """`function(scale, *case)` for each case, on every core."""
        return Parallel(self.size(-1, 1))(delayed(function)(self, *case) for case in cases)

    def output(self, tracked: Path) -> Path:
        """Where to write a file of the repository. Only the reported run replaces it."""
        return self.scratch / tracked.name if self.tiny or self.develop else tracked

    @cached_property
    def _simulated_table(self) -> str:
        """Labelled parallel texts, which are split by seed as the real corpora are."""
        generator, rng = DocumentGenerator(target=False, overlap=1, shift=0), random.Random(0)
        documents = (generator.document(rng) for _ in range(TINY_DOCUMENTS))
        rows = [(render(text, "en"), render(text, "de"), topic) for text, topic in documents]
        (folder := self.scratch / "simulated").mkdir()
        path = folder / "simulated.csv"
        pd.DataFrame(rows, columns=["source", "target", "label"]).to_csv(path, index=False)
        return str(path)


def run(about: str | None, *parts: Callable[[Scale], Targets | None]) -> None:
    """Run a benchmark's parts. The exit status is 1 if a target is missed at full size."""
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("--only", choices=[part.__name__ for part in parts], help="one part")
    parser.add_argument("--develop", action="store_true", help="on other tasks, from seed 0")
    parser.add_argument("--tiny", action="store_true", help="on simulated data, to try the code")
    given, targets = parser.parse_args(), {}
    if given.tiny:
        print("A tiny run on simulated data. Its figures and verdicts mean nothing.")
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        scale = Scale(given.tiny, given.develop, Path(scratch))
        for part in parts:
            if given.only in (None, part.__name__):
                targets |= part(scale) or {}
    print()
    for target, is_met in targets.items():
        print("met:   " if is_met else "MISSED:", target)
    if not (given.tiny or all(targets.values())):
        raise SystemExit(1)
