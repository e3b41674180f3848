"""The HTML reports: a user's text stays text, and a report needs no other file."""

from dataclasses import replace
from html.parser import HTMLParser

import pytest

from htla import datasets, sweep
from htla.compute.splits import Splits
from htla.experiments.routes_run import RoutesRun
from htla.experiments.saving_run import SavingRun
from htla.reporting import html
from htla.settings import ExperimentConfig, LearnerConfig, SimulatorConfig
from htla.settings.prices import Goal
from tests.support.samples import save, small_rows

FILE_NAME = """<script>file&amp;"a"'b'.csv"""
CLASS_PREFIX = """</script><script>class&amp;"a"'b'"""


class Page(HTMLParser):
    """A report's tags, attributes and the text inside each kind of tag."""

    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), {}
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, text):
        tag = self.tags[-1] if self.tags else None
        self.texts[tag] = self.texts.get(tag, "") + text


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    rows = [row._replace(label=row.label and CLASS_PREFIX + row.label) for row in small_rows()]
    return save(rows, tmp_path_factory.mktemp("tables") / FILE_NAME)


def assert_only_our_scripts(page, charts):
    assert page.tags.count("figure") == charts
    assert page.tags.count("script") == 2 + charts  # Plotly, the save buttons, and each chart.
    assert not page.attributes & {"src", "href"}


def test_a_runs_report_keeps_the_file_name_and_the_classes_as_text(table):
    corpus = datasets.load(str(table))
    settings = ("random", "design"), ExperimentConfig(20, 2, seeds=2), LearnerConfig()
    run = SavingRun(Splits(corpus), *settings)
    run.run()
    (routes := RoutesRun(run.splits, range(1), run.config, None, run.prices)).run()
    source = html.run_report(run, routes, Goal(budget=60), SimulatorConfig())

    page = Page(source)
    assert_only_our_scripts(page, charts=2)
    assert page.texts["title"].strip() == page.texts["h1"].strip() == FILE_NAME
    assert "<script>file&amp;" in page.texts["pre"]
    assert CLASS_PREFIX not in source


def test_a_reproductions_report_keeps_the_corpus_text_as_text(table):
    corpus = replace(datasets.load(str(table)), credit=CLASS_PREFIX)
    records = sweep(table, param="lam", values=[0, 1], pairs=20, seeds=1, cache=False)
    sections = [html.reproduction_section(corpus, {"lam": records})]

    page = Page(html.reproduction_report(sections))
    assert_only_our_scripts(page, charts=1)
    assert page.texts["h2"].strip() == FILE_NAME
    assert CLASS_PREFIX in page.texts["p"]
