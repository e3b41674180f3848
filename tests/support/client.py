"""A visitor with no browser: it speaks Streamlit's protocol over a real WebSocket."""

import asyncio
import json
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from uuid import uuid4

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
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
async def connect_client(url, path, headers=None, kind=None):
    options = {"max_size": None, "proxy": None, "ping_interval": None}
    async with connect(_stream(url), additional_headers=headers, **options) as socket:
        yield (kind or Client)(socket, path)


class Client:
    def __init__(self, socket, path):
        self._socket = socket
        self._page, _, self.query = path.partition("?")
        self._page_hash, self._is_running = "", False
        self._elements = {}  # What the page shows, by place.
        self.seen = []  # All that it has ever shown.
        self.charts = {}  # The latest data of each, by its key.

    def showing(self, kind):
        elements = (element for _, element in sorted(self._elements.items()))
        return [getattr(each, kind) for each in elements if each.WhichOneof("type") == kind]

    def button(self, label):
        (button,) = (each for each in self.showing("button") if each.label == label)
        assert not button.disabled
        return WidgetState(id=button.id, trigger_value=True)

    def move(self, by):
        """A press of Step or Back, as the browser's own stepper would send it."""
        (stepper,) = (each for each in self.showing("bidi_component") if '"last":' in each.json)
        move = {"id": str(uuid4()), "place": json.loads(stepper.json)["place"] + by}
        return WidgetState(id=stepper.id, json_value=json.dumps({"move": move}))

    async def start(self, *widgets, **more):
        """Asks for a run of the page with these widgets' states, and does not wait."""
        request = BackMsg()
        page = {"page_name": self._page, "page_script_hash": self._page_hash}
        request.rerun_script.MergeFrom(ClientState(query_string=self.query, **page, **more))
        request.rerun_script.widget_states.widgets.extend(widgets)
        self._is_running = True
        await self._socket.send(request.SerializeToString())

    async def until(self, condition):
        while not condition():
            self.take(ForwardMsg.FromString(await self._socket.recv()))

    async def send(self, *widgets):
        """Returns once the page has all its results."""
        await self.start(*widgets)
        await self.until(lambda: not self._is_running)

    open = send

    async def burst(self, *messages):
        """Sends each list of widgets at once, and returns when the server has gone quiet."""
        for widgets in messages:
            await self.start(*widgets)
        await self.until(lambda: not self._is_running)
        with suppress(TimeoutError):
            while True:
                self.take(ForwardMsg.FromString(await asyncio.wait_for(self._socket.recv(), 0.3)))

    def take(self, message):
        place = tuple(message.metadata.delta_path)
        match message.WhichOneof("type"):
            case "navigation":
                self._elements, self.charts = {}, {}
                self._page_hash = message.navigation.page_script_hash
            case "page_info_changed":
                self.query = message.page_info_changed.query_string
            case "delta" if message.delta.HasField("new_element"):
                element = message.delta.new_element
                assert not element.exception.message, element.exception.message
                self._elements = {
                    p: e for p, e in self._elements.items() if p[: len(place)] != place
                }
                self._elements[place] = element
                self.seen.append(element)
                if '"figure":' in element.bidi_component.json:
                    data = json.loads(element.bidi_component.json)
                    self.charts[data["key"]] = data
            case "script_finished":
                self._is_running = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
