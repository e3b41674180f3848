"""The folders in which htla keeps a user's files."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("HTLA_CACHE") or platformdirs.user_cache_dir("htla")).expanduser()
