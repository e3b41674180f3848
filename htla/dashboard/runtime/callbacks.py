"""Streamlit, made to finish a message's callbacks before it looks at the next message.

As of 1.69 it abandons them when another message arrives, before or during a callback. The click
is then lost, or half applied, and nothing sends it again.
"""

from functools import cache
from typing import Any
from unittest.mock import patch

from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SafeSessionState


@cache
def make_uninterruptible() -> None:
    run_callbacks = SafeSessionState.on_script_will_rerun

    def run_all_callbacks(state: SafeSessionState, *arguments: Any, **keywords: Any) -> None:
        context = get_script_run_ctx()
        assert context
        with patch.object(context.script_requests, "on_scriptrunner_yield", lambda: None):
            run_callbacks(state, *arguments, **keywords)

    SafeSessionState.on_script_will_rerun = run_all_callbacks  # type: ignore[assignment, method-assign]
