"""A dashboard to measure: a new server with an empty cache."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from unittest.mock import patch
from urllib.parse import urlencode

from playwright.sync_api import Page, sync_playwright

from benchmarks.support.scale import ROOT, Scale
from benchmarks.support.tasks import JAVANESE
from tests.support.driver import HTLA, serving

GAMMA, LAMBDA = "Low-rank strength γ", "Language matching λ"


class Opening(NamedTuple):
    """The main page as the bare address opens it."""

    rounds: int
    seeds: int

    @classmethod
    def at(cls, scale: Scale) -> "Opening":
        return cls(scale.size(12, 2), len(scale.seeds()))

    @property
    def settings(self) -> dict[str, object]:
        return {"model": "dmmc", "k": 5, "round": self.rounds, **self._asdict()}

    @property
    def link(self) -> str:
        return f"?{urlencode(self.settings)}"


@contextmanager
def new_server(scale: Scale) -> Iterator[str]:
    """The address of a server that opens on English to Javanese."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache,
        patch.dict(os.environ, HTLA_CACHE=cache),
        serving([*HTLA, "--data", scale.task(JAVANESE)], ROOT) as url,
    ):
        yield url


@contextmanager
def new_page(scale: Scale) -> Iterator[Page]:
    path = shutil.which(os.environ.get("HTLA_BROWSER", "chromium"))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=path).new_page()
        page.set_default_timeout(scale.size(3_600_000, 90_000))
        yield page
