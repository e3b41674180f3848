"""A visitor with no browser: it speaks Streamlit's protocol over a real WebSocket."""

import asyncio
import json
import time
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from uuid import uuid4

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect
from websockets.sync.client import connect as connect_and_wait


def _stream(url):
    return f"{url.replace('http', 'ws', 1)}/_stcore/stream"


@contextmanager
def kept_busy(url, visitors=2):
    """Meanwhile, other visitors have heavy settings open on the main page."""
    with ExitStack() as stack:
        for number in range(visitors):
            request = BackMsg()
            request.rerun_script.query_string = f"mu=0.001&gamma=0.01&rank={300 + number}&seeds=30"
            socket = connect_and_wait(_stream(url), max_size=None, max_queue=None, proxy=None)
            stack.enter_context(socket).send(request.SerializeToString())
        yield


@asynccontextmanager
async def connect_client(url, path, headers=None):
    options = {"max_size": None, "proxy": None, "ping_interval": None}
    async with connect(_stream(url), additional_headers=headers, **options) as socket:
        yield Client(socket, path)


class Client:
    def __init__(self, socket, path):
        self._socket = socket
        self._page, _, self.query = path.partition("?")
        self._page_hash = ""
        self._timer = None
        self.elements = []  # What the page shows.
        self.seen = []  # All that it has ever shown.
        self.arrivals = []  # When each chart came, and its spec.
        self._fragments = {}  # By component.

    def first_seen(self, name):
        return next(moment for moment, spec in self.arrivals if name in spec)

    def showing(self, kind):
        return [getattr(each, kind) for each in self.elements if each.WhichOneof("type") == kind]

    async def open(self):
        await self._run()

    async def press(self, label):
        """Returns once the page has settled, as a browser's timers would bring about."""
        (button,) = (each for each in self.showing("button") if each.label == label)
        assert not button.disabled
        await self.send(WidgetState(id=button.id, trigger_value=True))
        await self.settle()

    async def move(self, by):
        """Presses Step or Back, as the browser's own stepper would. Gives what it sent."""
        stepper = self.showing("bidi_component")[-1]
        move = {"id": str(uuid4()), "place": json.loads(stepper.json)["place"] + by}
        state = WidgetState(id=stepper.id, json_value=json.dumps({"move": move}))
        await self._run([state], self._fragments[stepper.id])
        return state

    async def send(self, *widgets):
        await self._run(widgets)

    async def settle(self):
        while self._timer:
            await self.tick()

    async def tick(self):
        await asyncio.sleep(self._timer.interval)
        await self._run(fragment=self._timer.fragment_id)

    async def burst(self, *messages):
        """Sends each list of widgets at once, and returns when the server has gone quiet."""
        for widgets in messages:
            await self._request(widgets)
        await self._until_quiet()

    async def leave_amid_ticks(self, page):
        """Asks for another page, with this one's timer still sending right behind."""
        await self._request(fragment=self._timer.fragment_id, is_tick=True)  # It is drawing.
        old = self._page, self._page_hash
        self._page, self._page_hash = page, ""
        await self._request()
        self._page, self._page_hash = old
        for _ in range(30):
            await self._request(fragment=self._timer.fragment_id, is_tick=True)
        await self._until_quiet()

    async def leave_with_a_late_tick(self, query):
        """Opens this page with other settings. Gives what the old timer's last tick then draws."""
        timer, self.query = self._timer, query
        await self._request(is_history=True)
        await self._finish()
        count = len(self.seen)
        await self._request(fragment=timer.fragment_id, is_tick=True)
        await asyncio.sleep(timer.interval)
        await self._request()
        await self._until_quiet()
        return self.seen[count : -len(self.elements)]

    async def _until_quiet(self):
        await self._finish()
        with suppress(TimeoutError):
            while True:
                self._ends_run(
                    ForwardMsg.FromString(await asyncio.wait_for(self._socket.recv(), 0.3))
                )

    async def _run(self, widgets=(), fragment=""):
        await self._request(widgets, fragment)
        await self._finish()

    async def _request(self, widgets=(), fragment="", is_tick=False, is_history=False):
        request = BackMsg()
        state = request.rerun_script
        state.query_string, state.page_name = self.query, self._page
        state.page_script_hash, state.fragment_id = self._page_hash, fragment
        state.is_auto_rerun, state.is_history_navigation = is_tick, is_history
        state.widget_states.widgets.extend(widgets)
        await self._socket.send(request.SerializeToString())

    async def _finish(self):
        while not self._ends_run(ForwardMsg.FromString(await self._socket.recv())):
            pass
        assert not self.showing("exception"), self.showing("exception")[0].message

    def _ends_run(self, message):
        match message.WhichOneof("type"):
            case "navigation":  # Only a run of the whole page has this.
                self.elements, self._timer = [], None
                self._page_hash = message.navigation.page_script_hash
            case "page_info_changed":
                self.query = message.page_info_changed.query_string
            case "auto_rerun":
                self._timer = message.auto_rerun
            case "delta" if message.delta.HasField("new_element"):
                self.elements.append(message.delta.new_element)
                self.seen.append(element := message.delta.new_element)
                self._fragments[element.bidi_component.id] = message.delta.fragment_id
                if element.plotly_chart.spec:
                    self.arrivals.append((time.perf_counter(), element.plotly_chart.spec))
            case "script_finished":
                return message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
        return False
