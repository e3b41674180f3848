"""Streamlit's session, with its event loop held up as on a busy server."""

import asyncio
import sys
from unittest.mock import MagicMock

from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.runtime import Runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.script_data import ScriptData
from streamlit.runtime.scriptrunner.script_cache import ScriptCache

from htla.dashboard.runtime import patches

PAGE = """
import streamlit as st
st.text("page")
st.fragment(lambda: st.text("fragment"))()
"""


def test_a_click_in_a_fragment_does_not_cut_off_the_page_that_was_just_drawn(tmp_path, monkeypatch):
    monkeypatch.setattr(Runtime, "_instance", MagicMock())
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # Streamlit replaces it.
    (script := tmp_path / "page.py").write_text(PAGE)
    patches.protect_input()

    async def visit():
        session = AppSession(ScriptData(str(script)), MagicMock(), ScriptCache(), None, {})

        def run(**request):
            session.request_rerun(ClientState(**request))
            session._scriptrunner._script_thread.join()

        run()
        (fragment,) = session._fragment_storage._fragments
        run(fragment_id=fragment)
        await asyncio.sleep(0)
        return [each.delta.new_element.text.body for each in session.flush_browser_queue()]

    assert list(filter(None, asyncio.run(visit()))) == ["page", "fragment"]
