"""The dashboard under load, over real connections on loopback: a class, fairness and memory."""

import asyncio
import json
import random
import time
from contextlib import AsyncExitStack
from functools import partial
from itertools import count

import numpy as np
import psutil
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.support.report import table
from benchmarks.support.scale import Scale, Targets, run
from benchmarks.support.server import Opening, new_server
from htla.teaching.catalogue import LESSONS
from tests.support.client import Client, connect_client

CLASS = 30
READING_SECONDS = 3  # Far less than anyone needs, so that a first class waits for fits.
WINDOW_SECONDS = 2  # A class that is told to press Step does so within this.
SETTLING_SECONDS = 8  # By then a visitor who left has given the workers back.
HEAVY = ["?mu=0.001&gamma=0.01&rank=300&seeds=30", "?data=cls:books-de&mu=0.0001"]
_numbers = count(1)


def own_setting(link: str) -> str:
    """The link, at a λ that nobody has had."""
    return f"{link}&lam={1 + next(_numbers) / 1_000}"


def gigabytes() -> float:
    """Of the latest server and its workers, with what they share counted once."""
    server = max(psutil.Process().children(), key=psutil.Process.create_time)
    processes = server, *server.children(recursive=True)
    return sum(each.memory_full_info().pss for each in processes) / 1e9


class Watcher(Client):
    """A visitor who times the main page's chart."""

    points = 0  # Of Active (ours).

    def take(self, message: ForwardMsg) -> None:
        super().take(message)
        if '"figure":' in (data := message.delta.new_element.bidi_component.json):
            for line in json.loads(json.loads(data)["figure"])["data"]:
                if line.get("name") == "Active (ours)":
                    self.points = len(line["y"])

    async def wait_for(self, points: int) -> float:
        """The seconds from asking for the page to receiving so many points."""
        started, self.points = time.perf_counter(), 0
        await self.start()
        await self.until(lambda: self.points >= points)
        return time.perf_counter() - started

    def stay(self) -> asyncio.Task:
        return asyncio.create_task(self.until(lambda: False))


watch = partial(connect_client, kind=Watcher)


async def step_waits(scale: Scale, url: str, visitors: int) -> np.ndarray:
    """The seconds from each Step to its chart, as a class goes through the lessons together."""
    names, cue = list(LESSONS)[: scale.size(None, 1)], asyncio.Barrier(visitors)

    async def attend(number: int) -> list[float]:
        waits, draw = [], random.Random(number)
        async with connect_client(url, f"lessons?lesson={names[0]}") as visitor:
            await visitor.open()
            for name in names:
                await asyncio.sleep(scale.size(READING_SECONDS, 0))
                labels = [draw.choice(LESSONS[name].choices)]
                labels += ["Step" for _ in LESSONS[name].steps[1:]]
                for label in labels if name == names[-1] else [*labels, "Next lesson"]:
                    await cue.wait()
                    await asyncio.sleep(draw.uniform(0, scale.size(WINDOW_SECONDS, 0)))
                    started = time.perf_counter()
                    await visitor.send(
                        visitor.move(1) if label == "Step" else visitor.button(label)
                    )
                    if label == "Step":
                        waits.append(time.perf_counter() - started)
                        assert visitor.charts
        return waits

    return np.concatenate(await asyncio.gather(*map(attend, range(visitors))))


def lessons(scale: Scale) -> Targets:
    visitors = scale.size(CLASS, 2)
    classes, waits = {"A first class": visitors, "The next class": visitors, "One visitor": 1}, {}
    with new_server(scale) as url:
        for name, size in classes.items():
            waits[name] = np.quantile(asyncio.run(step_waits(scale, url, size)), [0.5, 0.95])
    rows = ([name, classes[name], *(f"{s:.2f}" for s in each)] for name, each in waits.items())
    header = ["Who", "Visitors", "Median", "95th percentile"]
    table("Seconds from a lesson's Step to its chart", header, rows)
    ratio = waits["The next class"][1] / waits["One visitor"][1]
    return {"a class waits for a cached Step at most 5× as long as one visitor": ratio <= 5}


async def arrival_waits(url: str, links: list[str], points: int) -> list[float]:
    """Visitors arrive at one instant, and stay until each has a whole curve."""
    everybody = asyncio.Barrier(len(links))

    async def visit(link: str) -> float:
        async with watch(url, link) as visitor:
            seconds, staying = await visitor.wait_for(points), visitor.stay()
            await everybody.wait()
            staying.cancel()
            return seconds

    return await asyncio.gather(*map(visit, links))


def main_page(scale: Scale) -> None:
    opening, visitors, rows = Opening.at(scale), scale.size(CLASS, 2), []
    cases = {
        "The opening, cached": [opening.link] * visitors,
        "Their own": [own_setting(opening.link) for _ in range(visitors)],
    }
    with new_server(scale) as url:
        asyncio.run(open_page(url, opening.link))
        for name, links in cases.items():
            waits = asyncio.run(arrival_waits(url, links, opening.rounds))
            rows.append([name, f"{np.median(waits):.2f}", f"{max(waits):.2f}"])
    title = f"Seconds to a whole curve, for {visitors} visitors at once"
    table(title, ["Settings", "Median", "Longest"], rows)


async def open_page(url: str, link: str) -> None:
    async with connect_client(url, link) as visitor:
        await visitor.open()


async def newcomer_wait(scale: Scale, url: str, others: list[str]) -> float:
    """The longest of several newcomers' waits for a whole curve, beside these other visitors."""
    opening, waits = Opening.at(scale), []
    async with AsyncExitStack() as stack:
        for link in others:
            other = await stack.enter_async_context(watch(url, link))
            await other.start()
            stack.callback(other.stay().cancel)
        for _ in range(scale.size(3, 1)):
            await asyncio.sleep(scale.size(SETTLING_SECONDS, 0))
            waits += await arrival_waits(url, [own_setting(opening.link)], opening.rounds)
    return max(waits)


def fairness(scale: Scale) -> None:
    cases = {"Nobody": []} | {
        f"Two runs of `{link}`": [f"{link}&lam={lam}" for lam in (1, 2)]
        for link in scale.size(HEAVY, HEAVY[:1])
    }
    with new_server(scale) as url:
        asyncio.run(newcomer_wait(scale, url, []))  # So that the server has read its corpus.
        waits = {name: asyncio.run(newcomer_wait(scale, url, each)) for name, each in cases.items()}
    rows = ([name, f"{seconds:.2f}"] for name, seconds in waits.items())
    table("A newcomer's wait for a whole curve", ["Beside", "Seconds"], rows)


async def compute_settings(url: str, numbers: range) -> None:
    """Each is computed to its end for a new visitor, five at a time. A tenth have new data."""
    for first in range(0, len(numbers), 5):
        links = (
            own_setting("?model=dmmc&k=5&rounds=4&round=4&seeds=1&strategy=design")
            + (f"&data=sim:en-de&noise={number / 1_000}" if number % 10 == 0 else "")
            for number in numbers[first : first + 5]
        )
        await asyncio.gather(*(open_page(url, link) for link in links))


def memory(scale: Scale) -> Targets:
    # The caches are full after about 500 settings.
    step, last, sizes = scale.size(150, 1), scale.size(1_200, 2), {}
    with new_server(scale) as url:
        for first in range(0, last, step):
            asyncio.run(compute_settings(url, range(first, first + step)))
            sizes[first + step] = gigabytes()
    rows = ([seen, f"{size:.2f}"] for seen, size in sizes.items())
    table("The memory of the server and its workers", ["Settings seen", "GB"], rows)
    return {"the second half of the settings adds under 10%": sizes[last] < 1.1 * sizes[last // 2]}


if __name__ == "__main__":
    run(__doc__, lessons, main_page, fairness, memory)
