"""Start a real dashboard, and use its pages as a visitor does."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from playwright.sync_api import expect

HTLA = [sys.executable, "-m", "htla"]
_CHART = ".st-key-accuracy .js-plotly-plot"
_outputs = {}  # By a server's address, the file with what it printed.


@contextmanager
def serving(command, folder, port_flag="--port", port=0, **variables):
    """Gives the address of the dashboard that this command starts in this folder."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = port or probe.getsockname()[1]
    environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"} | variables
    url, arguments = f"http://127.0.0.1:{port}", [*command, port_flag, str(port)]
    with (
        tempfile.NamedTemporaryFile() as output,
        subprocess.Popen(arguments, cwd=folder, env=environment, stdout=output) as process,
    ):
        _outputs[url] = Path(output.name)
        try:
            deadline = time.monotonic() + 90
            while not accepts("127.0.0.1", port):
                assert process.poll() is None, "the server stopped"
                assert time.monotonic() < deadline, "the server never listened"
                time.sleep(0.1)
            yield url
        finally:
            process.terminate()


def owners_address(url):
    """The address with the token, as that server printed it."""
    until(lambda: "token=" in _outputs[url].read_text())
    return re.search(r"\S+token=\S+", _outputs[url].read_text())[0]


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def accepts(host, port):
    with socket.socket() as client:
        client.settimeout(2)
        return client.connect_ex((host, port)) == 0


class Visitor:
    def __init__(self, page):
        self.page = page

    def go(self, title):
        from htla.dashboard.site import SECTIONS  # Late, since it imports every library.

        section = next(name for name, titles in SECTIONS.items() if title in titles.values())
        self.page.get_by_test_id("stTopNavSection").filter(has_text=section).first.click()
        self.page.get_by_test_id("stTopNavDropdownLink").filter(has_text=title).click()

    def more(self):
        self.page.get_by_test_id("stSidebar").get_by_text("More", exact=True).click()

    def lag(self, seconds=1):
        """From now on, the browser's messages are held back and then arrive all at once."""
        self.page.evaluate(
            """delay => {
                const send = WebSocket.prototype.send, held = [];
                WebSocket.prototype.send = function (data) { held.push([this, data.slice()]); };
                setInterval(() => held.splice(0).forEach(each => send.call(...each)), delay);
            }""",
            1_000 * seconds,
        )

    def delay_next_message(self):
        """The browser's next message is held back until the returned function is called."""
        self.page.evaluate(
            """() => {
                const send = WebSocket.prototype.send;
                WebSocket.prototype.send = function (data) {
                    WebSocket.prototype.send = send;
                    window.sendDelayed = send.bind(this, data.slice());
                };
            }"""
        )
        return lambda: self.page.evaluate("sendDelayed()")

    def link(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))

    def reaches(self, **values):
        """Waits for the link to hold these values. None is a default, which a link leaves out."""
        self.page.wait_for_function(
            """values => Object.entries(values).every(
                ([name, value]) => new URLSearchParams(location.search).get(name) === value)""",
            arg={name: value if value is None else str(value) for name, value in values.items()},
        )

    def history(self):
        """The address of each entry of the browser's history, up to the current one."""
        return self.page.evaluate(
            "navigation.entries().slice(0, navigation.currentEntry.index + 1).map(each => each.url)"
        )

    def scrolled(self):
        return self.page.get_by_test_id("stMain").evaluate("main => main.scrollTop")

    def sees(self, text):
        # Not `expect`, which describes the whole page at each try and so slows it by a quarter.
        self.page.get_by_text(text).first.wait_for()

    def button(self, name):
        buttons = self.page.get_by_role("button", name=name)
        return buttons.and_(self.page.locator(":not(.modebar-btn, header *)")).first

    def enter(self, label, number):
        field = self.page.get_by_role("spinbutton", name=label)
        field.fill(str(number))
        field.press("Enter")

    def amount(self, label):
        return self.page.locator(f"input[type=text][aria-label*='{label}']:visible")

    def type_in(self, label, text):
        self.amount(label).fill(str(text))
        self.amount(label).press("Enter")

    def slider(self, label):
        return self.page.get_by_role("slider", name=label)

    def drag(self, label, ticks):
        """Moves a slider by so many ticks at once, with the mouse."""
        thumb = (slider := self.slider(label)).locator("../..")
        (x, y), width = _middle(thumb), thumb.locator("..").bounding_box()["width"]
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + ticks * width / int(slider.get_attribute("max")), y, steps=3)
        self.page.mouse.up()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label)
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()

    def press(self, group, option):
        """A pill, or a segment of a control. A replaced control lingers, hidden, for a moment."""
        self.page.locator(f"[aria-label='{group}']:visible").get_by_text(option, exact=True).click()

    def traces(self, chart):
        """By name, the heights of a chart's lines."""
        return self.page.wait_for_function(
            """selector => {
                const traces = document.querySelector(selector)?.data?.filter(t => t.name);
                return traces && Object.fromEntries(traces.map(t => [t.name, t.y]));
            }""",
            arg=f".st-key-{chart} .js-plotly-plot",
        ).json_value()

    def click_point(self, chart, place):
        """Plotly lays a pane over its points, so the mouse goes there itself."""
        point = self.page.locator(f".st-key-{chart} .scatterlayer .point").nth(place)
        self.page.mouse.move(*_middle(point), steps=3)
        self.page.wait_for_selector(f".st-key-{chart} .hovertext")
        self.page.mouse.down()
        self.page.mouse.up()

    def touch(self, element, *moves):
        """A finger that lands on the element's middle, moves to these offsets and lifts."""
        x, y = _middle(element)
        session = self.page.context.new_cdp_session(self.page)
        kinds = ["touchStart", *["touchMove"] * len(moves), "touchEnd"]
        points = [[{"x": x + dx, "y": y + dy}] for dx, dy in [(0, 0), *moves]]
        for kind, touched in zip(kinds, [*points, []], strict=True):
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touched})

    def swipe_up(self, element):
        """A slanting swipe. Gives how far the element rose."""
        _, before = _middle(element)
        self.touch(element, *((-3 * step, -12 * step) for step in range(1, 11)))
        return before - _middle(element)[1]


def _middle(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class Rounds(Visitor):
    def __init__(self, page, url, **link):
        super().__init__(page)
        page.goto(f"{url}/?{urlencode(link)}" if link else url)
        page.wait_for_selector(f"{_CHART} .point")
        if seeds := link.get("seeds"):
            self.sees(f"Means of {seeds} seeds")

    def number(self):
        return int(
            self.page.get_by_text(re.compile(r"^Round \d+ of")).first.inner_text().split()[1]
        )

    def lines(self, name):
        """The heights of every drawn line with this name."""
        return self.page.wait_for_function(
            """([selector, name]) => document.querySelector(selector)?.data
                ?.filter(t => t.name == name).map(t => t.y)""",
            arg=[_CHART, name],
        ).json_value()

    def curve(self, rounds, name="Active (ours)", faint=False):
        """This strategy's curve, once it has this many rounds and all its seeds."""
        self.page.wait_for_function(
            """([selector, name, rounds, faint]) => {
                const status = document.querySelector('.st-key-status')?.innerText ?? '';
                const traces = document.querySelector(selector)?.data ?? [];
                const line = traces.find(t => t.name == name);
                const seeds = status.match(/Means of (\\d+ seeds)/)?.[1];
                return seeds && line?.y.length == rounds && line.text.every(t => t.endsWith(seeds))
                    && faint == traces.some(t => t.name == 'Previous setting');
            }""",
            arg=[_CHART, name, rounds, faint],
        )
        return self.lines(name)[0]


def walk_through(rounds):
    """Five steps, Back, and a slider. Gives the curves at round 5, after Back and at λ = 0."""
    curve = rounds.curve(1)
    for number in range(2, 6):
        rounds.button("Step").click()
        rounds.sees(f"Round {number} of 5")
        earlier, curve = curve, rounds.curve(number)
        assert curve[:-1] == earlier
    expect(rounds.button("Step")).to_be_disabled()

    rounds.button("Back").click()
    rounds.sees("Translated in round 4")
    back = rounds.curve(4)
    assert back == curve[:4]

    rounds.slider("Language matching λ").press("Home")
    moved = rounds.curve(4, faint=True)
    assert moved != back
    assert curve in rounds.lines("Previous setting")
    return curve, back, moved
