"""Computing in the background while a page redraws."""

WORKER_IMPORTS = "htla.dashboard.runtime.calls", "htla.teaching.repeats"  # All that pages call.
