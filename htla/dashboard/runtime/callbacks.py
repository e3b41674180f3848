"""The one change to Streamlit's internals. It is skipped where their names are missing.

A click is a flag in one message. If the next message arrives before that one's callbacks have
run, Streamlit 1.69 drops them, before any code of ours is called. The click is then lost.
"""

import logging
from functools import cache
from typing import Any

log = logging.getLogger(__name__)


@cache
def run_to_their_end() -> None:
    """Finish a message's callbacks before looking at the next message."""
    try:
        from streamlit.runtime.scriptrunner import get_script_run_ctx
        from streamlit.runtime.state import SafeSessionState

        run_callbacks = SafeSessionState.on_script_will_rerun
    except (ImportError, AttributeError):
        log.warning("With this version of Streamlit, one of two quick clicks can be lost.")
        return

    def run_all_callbacks(*arguments: Any, **keywords: Any) -> None:
        requests = getattr(get_script_run_ctx(), "script_requests", None)
        overrides = getattr(requests, "__dict__", {})
        overrides["on_scriptrunner_yield"] = lambda: None
        try:
            run_callbacks(*arguments, **keywords)
        finally:
            del overrides["on_scriptrunner_yield"]

    SafeSessionState.on_script_will_rerun = run_all_callbacks  # type: ignore[method-assign]
