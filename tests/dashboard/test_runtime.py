"""Many visitors on one server."""

import asyncio
from contextlib import suppress
from urllib.parse import parse_qs

import psutil
import pytest
from streamlit.proto.WidgetStates_pb2 import WidgetState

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
            await visitor.press(lesson.choices[number % 3])
            for _ in range(number // 3):
                await visitor.move(1)
            return visitor

    async def hold_class():
        return await asyncio.gather(*map(attend, range(9)))

    visitors = asyncio.run(hold_class())
    for number, visitor in enumerate(visitors):
        text = " ".join(each.markdown.body for each in visitor.seen)
        assert [choice in text for choice in lesson.choices] == [n == number % 3 for n in range(3)]
        assert f"guess={number % 3 + 1}" in visitor.query
    assert len({visitor.showing("plotly_chart")[0].spec for visitor in visitors}) == 3


def test_a_lesson_and_the_main_page_are_served_while_heavy_runs_fill_the_workers(url):
    async def arrive():
        async with connect_client(url, "lessons?lesson=no-pairs") as student:
            await student.open()
            await student.press("Halfway there")
            assert student.showing("plotly_chart")
        async with connect_client(url, "?seeds=1&rounds=1&lam=7&strategy=design") as visitor:
            await visitor.open()
            await visitor.settle()
            assert any("With 20 translations" in each.body for each in visitor.showing("markdown"))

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


def test_a_timer_cannot_undo_a_change_of_page(url):
    async def leave(number):
        async with connect_client(url, f"sensitivity?mu=0.00{number}&seeds=30") as visitor:
            await visitor.open()
            await visitor.leave_amid_ticks("corpora")
            return [each.body for each in visitor.showing("heading")], visitor.showing("progress")

    for number in range(1, 6):
        assert asyncio.run(leave(number)) == (["Corpora"], [])


@pytest.mark.slow
@pytest.mark.skipif(not psutil.LINUX, reason="it finds the workers under their fork server")
def test_a_dead_worker_gets_a_message_and_none_outlives_a_killed_server(folders, tmp_path):
    async def kill_workers(url):
        async with connect_client(url, "?seeds=1&mu=0.001&gamma=0.01&rank=300") as visitor:
            await visitor.open()
            while not visitor.showing("alert"):
                for worker in workers_of(server_at(url)):
                    worker.kill()
                await visitor.tick()
            assert "worker process died" in visitor.showing("alert")[0].body
            retry = [each for each in visitor.showing("button") if each.label == "Try again"][-1]
            await visitor.send(WidgetState(id=retry.id, trigger_value=True))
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
        async with connect_client(url, "sensitivity?param=lam&seeds=30&at=20") as visitor:
            await visitor.open()
            until(stored_results)
        await asyncio.sleep(3)
        left = stored_results()
        await asyncio.sleep(3)
        return stored_results() - left

    with serving(HTLA, tmp_path) as url:
        assert not asyncio.run(leave(url))


def test_a_late_tick_draws_nothing_on_a_page_that_stopped_early(url):
    async def visit():
        async with connect_client(url, "?mu=0.001&seeds=30&rank=77") as client:
            await client.open()
            return await client.leave_with_a_late_tick("data=cls:books-de")

    assert asyncio.run(visit()) == []


def test_a_step_that_arrives_again_after_the_next_one_counts_once(url):
    async def visit():
        async with connect_client(url, "?seeds=2&rounds=4") as client:
            await client.open()
            await client.settle()
            first = await client.move(1)
            await client.move(1)
            await client.send(first)
            return parse_qs(client.query)["round"]

    assert asyncio.run(visit()) == ["3"]
