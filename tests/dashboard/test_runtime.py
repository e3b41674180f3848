"""Many visitors on one server."""

import asyncio
import json
from contextlib import suppress
from urllib.parse import parse_qs

import psutil
import pytest
from streamlit.proto.WidgetStates_pb2 import WidgetState

from htla.dashboard.runtime.live import ABANDONED_SECONDS
from htla.teaching.catalogue import LESSONS
from tests.support.client import connect_client, kept_busy
from tests.support.driver import HTLA, serving, until
from tests.support.samples import stored_results


def server_at(url):
    return next(
        each for each in psutil.Process().children() if url.split(":")[-1] in each.cmdline()
    )


def workers_of(server):
    return [each for child in server.children() for each in child.children()]


def test_visitors_share_a_result_but_not_their_predictions_or_steps(url):
    lesson = LESSONS["no-pairs"]

    async def attend(number):
        async with connect_client(url, "lessons?lesson=no-pairs") as visitor:
            await visitor.open()
            await visitor.send(visitor.button(lesson.choices[number % 3]))
            for _ in range(number // 3):
                await visitor.send(visitor.move(1))
            return visitor

    async def hold_class():
        return await asyncio.gather(*map(attend, range(9)))

    visitors = asyncio.run(hold_class())
    for number, visitor in enumerate(visitors):
        text = " ".join(each.markdown.body for each in visitor.seen)
        assert [choice in text for choice in lesson.choices] == [n == number % 3 for n in range(3)]
        assert f"guess={number % 3 + 1}" in visitor.query
    assert len({visitor.charts["result"]["figure"] for visitor in visitors}) == 3


def test_a_lesson_and_the_main_page_are_served_while_heavy_runs_fill_the_workers(url):
    async def arrive():
        async with connect_client(url, "lessons?lesson=no-pairs") as student:
            await student.open()
            await student.send(student.button("Halfway there"))
            assert student.charts
        async with connect_client(url, "?seeds=1&rounds=1&lam=7&strategy=design") as visitor:
            await visitor.open()
            assert "With 20 translations" in visitor.charts["accuracy"]["rounds"][0]["headline"]

    with kept_busy(url, visitors=4):
        asyncio.run(asyncio.wait_for(arrive(), 120))


def test_no_click_is_lost_to_the_messages_right_behind_it(url):
    async def click_in_bursts():
        async with connect_client(url, "lessons") as visitor:
            await visitor.open()
            for number in range(20):
                button = visitor.showing("button")[0]
                assert (button.label == "All lessons") == ("lesson" in parse_qs(visitor.query))
                assert (button.label == "All lessons") == number % 2
                await visitor.burst([WidgetState(id=button.id, trigger_value=True)], *[[]] * 30)

    asyncio.run(click_in_bursts())


def test_while_seeds_arrive_the_last_setting_is_drawn_on_the_same_seeds(url):
    """Neither rank cap binds, so the two lines coincide exactly if their seeds do."""
    link = "?model=dmmc&k=5&rounds=3&seeds=30&strategy=random"

    async def watch():
        async with connect_client(url, f"{link}&rank=58") as first:
            await first.open()
        async with connect_client(url, f"{link}&rank=59&pin_a=model:dmmc,k:5,rank:58") as visitor:
            await visitor.open()
            drawn = (each.bidi_component.json for each in visitor.seen)
            return [json.loads(json.loads(each)["figure"]) for each in drawn if "Pinned s" in each]

    heights = set()
    for figure in asyncio.run(watch()):
        lines = {line.get("name"): line for line in figure["data"]}
        drawn = lines["Random"]["y"]  # On a busy machine, the first seed may lack some rounds.
        assert lines["Pinned setting"]["y"][: len(drawn)] == pytest.approx(drawn)
        heights.add(tuple(drawn))
    assert len(heights) > 1
    assert lines["Random"]["text"][0].endswith("30 seeds")


@pytest.mark.slow
@pytest.mark.skipif(not psutil.LINUX, reason="it finds the workers under their fork server")
def test_a_dead_worker_gets_a_message_and_none_outlives_a_killed_server(folders, tmp_path):
    async def kill_workers(url):
        async with connect_client(url, "?seeds=1&mu=0.001&gamma=0.01&rank=300") as visitor:
            opening = asyncio.create_task(visitor.open())
            while not opening.done():
                for worker in workers_of(server_at(url)):
                    with suppress(psutil.NoSuchProcess):
                        worker.kill()
                await asyncio.sleep(0.2)
            assert "worker process died" in visitor.showing("alert")[0].body
            await visitor.start(visitor.button("Try again"))
            await visitor.until(lambda: visitor.showing("progress"))
            assert not visitor.showing("alert")
            until(lambda: workers_of(server_at(url)))
            descendants = server_at(url).children(recursive=True)
            server_at(url).kill()
            return descendants

    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    with serving(HTLA, tmp_path) as url:
        descendants = asyncio.run(asyncio.wait_for(kill_workers(url), 120))
    until(lambda: not any(map(is_alive, descendants)))


@pytest.mark.slow
def test_work_stops_when_its_visitor_leaves(folders, tmp_path):
    async def leave(url):
        async with connect_client(url, "sensitivity?versus=lam&seeds=30&mu=0.001") as visitor:
            await visitor.start()
            await visitor.until(stored_results)
        await asyncio.sleep(ABANDONED_SECONDS + 1)
        left = stored_results()
        await asyncio.sleep(3)
        return left, stored_results()

    with serving(HTLA, tmp_path) as url:
        left, later = asyncio.run(leave(url))
    assert left and later == left


def test_a_step_that_arrives_again_after_the_next_one_counts_once(url):
    async def visit():
        async with connect_client(url, "?seeds=2&rounds=4") as client:
            await client.open()
            await client.send(first := client.move(1))
            await client.send(client.move(1))
            await client.send(first)
            return parse_qs(client.query)["round"]

    assert asyncio.run(visit()) == ["3"]
