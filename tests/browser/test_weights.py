import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.support.driver import Visitor


def test_the_functions_a_tasks_words_the_accuracy_and_both_doubts(page, url):
    visitor = Visitor(page)
    page.goto(f"{url}/weights?seeds=1&form=linear")
    for text in ("Simulated data", "The best baseline is", "All 7 done"):
        visitor.sees(text)
    assert len(visitor.traces("functions")) == 3
    visitor.sees("Too close to tell. With 2 documents a class, the linear g cannot be told from")
    expect(page.locator(".st-key-table").first).to_contain_text("TF-IDF")
    expect(page.locator("canvas th", has_text="TF-IDF")).to_be_attached()
    with page.expect_download() as download:
        visitor.button("Results as CSV").click()
    means = pd.read_csv(download.value.path()).groupby("method")["accuracy"].mean()
    expect(page.locator(".st-key-table").first).to_contain_text(f"{100 * means['kernel']:.1f}")

    visitor.press("Question", "Does regularisation matter?")
    visitor.sees("All 14 done")
    visitor.sees("For the kernel g, 1e-08 is")
    svm = visitor.traces("penalty")["SVM, one against all"]
    assert svm == pytest.approx([means["svm"]] * 6)
    visitor.press("Question", "Also with more examples?")
    page.locator(".st-key-train .point").first.wait_for()
