"""Streamlit's session and its downloads, as on a busy server."""

import asyncio
import sys
from unittest.mock import MagicMock

import pytest
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.runtime import Runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.media_file_storage import MediaFileStorageError
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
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


def test_a_download_is_kept_while_it_is_offered_and_for_a_time_after(monkeypatch):
    patches.protect_input()
    monkeypatch.setattr(patches, "time", clock := MagicMock())
    files = MediaFileManager(storage := MemoryMediaFileStorage("/media"))

    def scripts_end_at(seconds):
        clock.monotonic.return_value = seconds
        for _ in range(3):
            files.remove_orphaned_files()

    button = files.add_deferred(lambda: b"rows", "text/csv", "place")
    scripts_end_at(0)
    scripts_end_at(3_600)
    made = files.execute_deferred(button).removeprefix("/media/")
    files.clear_session_refs()  # A redraw begins.
    scripts_end_at(7_200)
    scripts_end_at(7_200 + patches.DOWNLOAD_SECONDS)
    assert storage.get_file(made).content == b"rows"
    assert files.execute_deferred(button).endswith(made)

    scripts_end_at(7_201 + patches.DOWNLOAD_SECONDS)
    assert storage.get_file(made).content == b"rows"  # Made again, it has its time again.

    scripts_end_at(7_300)
    for fetch, file in ((storage.get_file, made), (files.execute_deferred, button)):
        with pytest.raises(MediaFileStorageError):
            fetch(file)
