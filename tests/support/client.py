"""A visitor with no browser: it speaks Streamlit's protocol over a real WebSocket."""

import asyncio
from contextlib import asynccontextmanager

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect


@asynccontextmanager
async def connect_client(url, path):
    address = f"{url.replace('http', 'ws', 1)}/_stcore/stream"
    async with connect(address, max_size=None, proxy=None, ping_interval=None) as socket:
        yield Client(socket, path)


class Client:
    def __init__(self, socket, path):
        self._socket = socket
        self._page, _, self.query = path.partition("?")
        self._page_hash = ""
        self._timer = None
        self.elements = []  # What the page shows.
        self.seen = []  # All that it has ever shown.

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

    async def send(self, *widgets):
        await self._run(widgets)

    async def settle(self):
        while self._timer:
            await self.tick()

    async def tick(self):
        await asyncio.sleep(self._timer.interval)
        await self._run(fragment=self._timer.fragment_id)

    async def _run(self, widgets=(), fragment=""):
        request = BackMsg()
        state = request.rerun_script
        state.query_string, state.page_name = self.query, self._page
        state.page_script_hash, state.fragment_id = self._page_hash, fragment
        state.widget_states.widgets.extend(widgets)
        await self._socket.send(request.SerializeToString())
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
                self.seen.append(message.delta.new_element)
            case "script_finished":
                return message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
        return False
