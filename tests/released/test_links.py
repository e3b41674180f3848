"""The links of docs/links.md, followed in a browser."""

import shutil
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.driver import HTLA, serving
from tests.support.samples import FIXTURES

PAGES = {
    "": "Active rounds", "documents": "Your documents", "lessons": "Lessons",
    "inside": "Inside a round", "budget": "Budget", "slides": "Slides",
    "compare": "Compare methods", "sensitivity": "Sensitivity", "weights": "Word weights",
    "solvers": "Solvers", "corpora": "Corpora",
}  # fmt: skip
# Every parameter, with a value that is not its default.
CHOSEN = """data=sim:en-nl seeds=3 gamma=2.5 mu=0.003 lam=0 rank=9 overlap=0.5 topic_shift=1 noise=0
    scan_errors=0.1 skew=0.2 strategy=random,design,mixed k=7 rounds=9 round=4 kernel=rbf model=dmmc
    pay=word labels=50 term_price=2.5 lexicon=aligned axis=cost metric=macro_f1 look=random
    pin_a=k:5,gamma:2,overlap:0.25 price=2.5 per=document label_price=0.5 volume=9000
    currency=EUR aim=budget target=66.5 budget=1500 slide=2 lesson=lambda guess=2 step=3 stage=7
    batch=1 sweep=0 buyer=you document=P7 word=de:küche picks=P3.P7,P11 basket=P15.P19 method=none
    pairs=50,all tuning=pairs param=rank versus=k values=paper at=all measure=mmd passes=3
    topics=r52 learn_on=sib200:deu_Latn classes=4 train=5 form=linear topic=2 question=penalty
    project=new"""
LOWEST = """data=sim:en-de seeds=1 gamma=0.001 rank=1 k=1 rounds=1 term_price=0.1 price=0.0001
    label_price=0.0001 volume=1 target=1 passes=1 classes=2 train=1 at=20 strategy=none"""
HIGHEST = """data=sim:en-de seeds=30 gamma=1000 mu=0.1 lam=100 rank=500 k=200 rounds=50 round=50
    labels=1000 term_price=100 price=1000000 label_price=1000000 volume=1000000000 target=100
    slide=5 guess=3 batch=5 passes=200 classes=20 train=20 at=1600"""
DEFAULTS = """seeds=10 gamma=auto mu=0 lam=1 rank=60 strategy=random,mmd,design k=20 rounds=5
    round=1 model=refined pay=document labels=0 term_price=1 axis=pairs metric=accuracy price=0.1
    per=word label_price=0.25 currency=USD aim=target slide=1 step=1 stage=1 batch=2 buyer=design
    method=svm-sc,lsi,opca,kcca,tsl,dmmc,refined pairs=20,50,100,200,all tuning=none param=gamma
    versus=none values=default at=100 measure=solution_rank passes=60 topics=sim:en learn_on=none
    classes=10 train=2 form=kernel topic=1 question=accuracy"""
LESSONS = "no-pairs one-pair gamma mu lambda active failure scanning transfer shares words"


def parameters(text):
    return dict(entry.split("=") for entry in text.split())


def follow(page, address, settings):
    """The settings that the address holds once the page has read it, and so dropped the rest."""
    page.goto(f"{address}?{urlencode(parameters(settings) | {'unknown': 1})}")
    page.wait_for_url(lambda now: "unknown" not in now)
    return dict(parse_qsl(urlsplit(page.url).query))


def test_every_path_opens_its_page(page, url):
    for path, title in PAGES.items():
        follow(page, f"{url}/{path}", "seeds=1 rounds=1 passes=1")
        expect(page).to_have_title(title)
        assert urlsplit(page.url).path == f"/{path}"


@pytest.mark.parametrize("link", [CHOSEN, LOWEST, HIGHEST], ids=["chosen", "lowest", "highest"])
def test_every_parameter_is_taken(page, url, link):
    assert follow(page, f"{url}/corpora", link) == parameters(link)


def test_the_defaults_are_what_a_link_leaves_out(page, url):
    # Accuracy stays, since some corpora lead with macro-F1.
    assert follow(page, f"{url}/corpora", DEFAULTS) == {"data": "sim:en-de", "metric": "accuracy"}
    expect(page.get_by_text("On disk").first).to_be_visible()
    expect(page.get_by_text("unusable value")).to_have_count(0)
    follow(page, f"{url}/corpora", "seeds=31")
    expect(page.get_by_text("unusable value")).to_be_visible()


def test_every_lesson_has_its_link(page, url):
    for lesson in LESSONS.split():
        assert follow(page, f"{url}/corpora", f"lesson={lesson}")["lesson"] == lesson


def test_the_servers_flags_and_the_project_that_a_cookie_names(page, tmp_path, monkeypatch):
    key, folder = "0123456789abcdef" * 2, Path("projects").resolve()
    folder.mkdir()
    shutil.copy(FIXTURES / "project-1.htla", folder / f"{key}.htla")
    monkeypatch.setenv("HTLA_PROJECTS", str(folder))
    with serving([*HTLA, "--host", "127.0.0.1", "--data", "sim:en-tr"], tmp_path) as url:
        page.context.add_cookies([{"name": f"htla_project_{key}", "value": "1", "url": url}])
        assert follow(page, f"{url}/documents", "")["data"] == "sim:en-tr"
        expect(page.get_by_text("Bought: 9").first).to_be_visible()
