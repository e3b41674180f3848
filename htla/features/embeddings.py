"""A pretrained multilingual encoder. It is an optional extra, which nothing else needs."""

import os
import threading
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from htla.errors import InputError
from htla.features.text import is_bag
from htla.numerics import Floats

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
INSTALL = 'pip install ".[encoder]"'
MOST_KEPT = 50_000

_kept: dict[str, Floats] = {}  # Every seed and round meets the same texts again.
_lock = threading.Lock()


def model_name() -> str:
    """A model on the Hugging Face Hub, or a folder."""
    return os.environ.get("HTLA_ENCODER") or DEFAULT_MODEL


def installed() -> bool:
    return find_spec("sentence_transformers") is not None


def on_disk() -> bool:
    if not installed():
        return False
    from huggingface_hub import try_to_load_from_cache

    return Path(model_name()).exists() or isinstance(
        try_to_load_from_cache(model_name(), "config.json"), str
    )


@cache
def load() -> Any:
    """Downloads it the first time."""
    if not installed():
        raise InputError(f"The encoder is an extra. In htla's folder, run: {INSTALL}")
    from sentence_transformers import SentenceTransformer

    try:
        return SentenceTransformer(model_name())
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"Could not load the encoder {model_name()}: {cause}") from None


def embed(texts: Sequence[str]) -> Floats:
    """A row of unit length for each text."""
    if all(not text or is_bag(text) for text in texts):
        raise InputError("The encoder reads running text, and these documents are bags of words.")
    with _lock:
        if len(_kept) > MOST_KEPT:
            _kept.clear()
        if new := [text for text in dict.fromkeys(texts) if text not in _kept]:
            _kept.update(zip(new, load().encode(new, normalize_embeddings=True), strict=True))
        return np.array([_kept[text] for text in texts], dtype=float)
