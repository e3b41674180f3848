"""The HTML reports: a user's text stays text, and a report needs no other file."""

from dataclasses import replace
from html.parser import HTMLParser

import pytest

from htla import datasets, sweep
from htla.analysis.alternatives import Approaches
from htla.analysis.costs import CostQuery, Costs
from htla.compute.splits import Splits
from htla.experiments.alternatives import alternatives
from htla.experiments.saving_run import SavingRun
from htla.reporting import html
from htla.settings import ExperimentConfig, LearnerConfig, SimulatorConfig
from tests.support.samples import save, small_rows

FILE_NAME = """<script>file&amp;"a"'b'.csv"""
CURRENCY = """</script><script>currency&amp;"a"'b'"""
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


def test_a_runs_report_keeps_the_file_name_the_currency_and_the_classes_as_text(table):
    corpus = datasets.load(str(table))
    settings = ("random", "design"), ExperimentConfig(20, 2, seeds=2), LearnerConfig()
    run = SavingRun(Splits(corpus), *settings)
    run.run()
    others, query = alternatives(run.splits, run.plan), CostQuery(2, "document", CURRENCY, None, 60)
    approaches = Approaches(Costs(run.curves(), query), others.run())
    source = html.run_report(run, SimulatorConfig(), approaches)

    page = Page(source)
    assert_only_our_scripts(page, charts=5)
    assert page.texts["title"].strip() == page.texts["h1"].strip() == FILE_NAME
    assert "<script>file&amp;" in page.texts["pre"]
    for tag in ("h2", "b", "td"):
        assert CURRENCY in page.texts[tag]
    assert CLASS_PREFIX not in source
    # Plotly reads tags in an axis's labels, so there the currency is escaped inside the JSON.
    assert '"tickprefix":"&lt;' in page.texts["script"]


def test_a_reproductions_report_keeps_the_corpus_text_as_text(table):
    corpus = replace(datasets.load(str(table)), credit=CLASS_PREFIX)
    records = sweep(table, param="lam", values=[0, 1], pairs=20, seeds=1, cache=False)
    sections = [html.reproduction_section(corpus, {"lam": records})]

    page = Page(html.reproduction_report(sections))
    assert_only_our_scripts(page, charts=1)
    assert page.texts["h2"].strip() == FILE_NAME
    assert CLASS_PREFIX in page.texts["p"]
