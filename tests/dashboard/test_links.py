"""Links, followed on a real server. See tests/browser for the address bar and the Back button."""

import asyncio
from urllib.parse import parse_qs

import pytest

from tests.support.client import connect_client

SMALL = "seeds=2&rounds=2"


def follow(url, path):
    """A new visitor, once their page has settled."""

    async def visit():
        async with connect_client(url, path) as visitor:
            await visitor.open()
            return visitor

    return asyncio.run(visit())


@pytest.mark.parametrize(
    ("page", "query"),
    {
        "budget": f"{SMALL}&aim=budget&per=document&price=3&budget=90",
        "": f"{SMALL}&pin_a=k:20,lam:0&look=random",
        "inside": "stage=3&document=P11&word=de:brot&buyer=random",
        "compare": "seeds=2&method=kcca,dmmc&pairs=20&lam=3",
        "sensitivity": "seeds=1&param=lam&values=paper&at=20",
    }.items(),
)
def test_a_link_survives_another_page_and_shows_the_same_to_another_visitor(url, page, query):
    def shown(visitor):
        charts = {key: data["figure"] for key, data in visitor.charts.items()}
        assert charts
        return charts, [each.body for each in visitor.showing("markdown")]

    first = follow(url, f"{page}?{query}")
    assert parse_qs(query).items() <= parse_qs(first.query).items()
    link = follow(url, f"lessons?{first.query}").query
    assert link == first.query
    assert shown(follow(url, f"{page}?{link}")) == shown(first)


def test_a_lessons_link_shows_no_result_before_a_prediction(url):
    visitor = follow(url, "lessons?lesson=no-pairs&step=3")
    assert "Make your prediction" in visitor.showing("alert")[0].body
    assert not visitor.charts
