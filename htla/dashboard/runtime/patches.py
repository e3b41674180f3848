"""Changes to Streamlit's runtime, for which 1.69 has no option."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.scriptrunner import (
    ScriptRunner,
    ScriptRunnerEvent,
    StopException,
    get_script_run_ctx,
)
from streamlit.runtime.state import SafeSessionState

DOWNLOAD_SECONDS = 30


@cache
def protect_input() -> None:
    _finish_callbacks()
    _skip_ticks_while_running()
    _deliver_finished_runs()
    MediaFileManager.remove_orphaned_files = _remove_old_downloads  # type: ignore[assignment, method-assign]


def _finish_callbacks() -> None:
    """Finish a message's callbacks before looking at the next message.

    Streamlit abandons them when another arrives. The click is then lost, or half applied.
    """
    run_callbacks = SafeSessionState.on_script_will_rerun

    def run_all_callbacks(state: SafeSessionState, *arguments: Any, **keywords: Any) -> None:
        context = get_script_run_ctx()
        assert context
        requests = vars(context.script_requests)
        requests["on_scriptrunner_yield"] = lambda: None
        try:
            run_callbacks(state, *arguments, **keywords)
        finally:
            del requests["on_scriptrunner_yield"]

    SafeSessionState.on_script_will_rerun = run_all_callbacks  # type: ignore[assignment, method-assign]


def _skip_ticks_while_running() -> None:
    """Ignore a page's timer while its script runs. The next tick will do as well.

    Streamlit merges the tick into the waiting request, whose page and link it then replaces.
    """
    request_rerun = AppSession.request_rerun

    def request_unless_running(session: AppSession, state: ClientState | None) -> None:
        if not (state and state.is_auto_rerun and session._scriptrunner):
            request_rerun(session, state)

    AppSession.request_rerun = request_unless_running  # type: ignore[assignment, method-assign]


def _deliver_finished_runs() -> None:
    """Send all that a finished script drew, even when the next one has already started.

    Streamlit drops the rest. A fragment then has no place in the browser, which stops drawing.
    With `runner.fastReruns` off, scripts never overlap, so their events stay in order.
    """
    handle = AppSession._handle_scriptrunner_event_on_event_loop

    def handle_as_current(
        session: AppSession, sender: ScriptRunner | None, event: ScriptRunnerEvent, *details: Any
    ) -> None:
        is_end = event == ScriptRunnerEvent.SHUTDOWN  # That one would forget the next script.
        handle(session, sender if is_end else session._scriptrunner, event, *details)

    AppSession._handle_scriptrunner_event_on_event_loop = handle_as_current  # type: ignore[assignment, method-assign]


def _remove_old_downloads(files: MediaFileManager) -> None:
    """Forget a download only once no page has offered it for `DOWNLOAD_SECONDS`.

    Streamlit does so whenever anyone's script ends. A click on its way then finds no button, or
    the browser finds no file at the address that it was just given.
    """
    with files._lock:
        pages, now = files._files_by_session_and_coord.values(), time.monotonic()
        offered = {file for page in pages for file in page.values()}
        made = {file: vars(about) for file, about in files._file_metadata.items()}
        entries: dict[str, Any] = made | files._deferred_callables
        for file in entries.keys() - offered:
            # On the entry, which Streamlit replaces when it makes the same file again.
            if now - entries[file].setdefault("unused_since", now) > DOWNLOAD_SECONDS:
                (files._delete_file if file in made else files._drop_deferred_id)(file)


@contextmanager
def dropping_old_fragments() -> Iterator[None]:
    """Forget the last page's fragments when this one ends in `st.stop`, as when it runs through.

    Otherwise a late tick draws one where it no longer fits, and the browser stops drawing.
    """
    try:
        yield
    except StopException:
        context = get_script_run_ctx()
        assert context
        context.fragment_storage.clear(new_fragment_ids=context.shared.new_fragment_ids.snapshot())
        raise


def hold_scripts_until(event: threading.Event) -> None:
    """Run no page before this event. The browser can load Streamlit meanwhile."""
    run_script = ScriptRunner._run_script

    def run_after_event(*arguments: Any) -> None:
        event.wait()
        run_script(*arguments)

    ScriptRunner._run_script = run_after_event  # type: ignore[assignment, method-assign]
