"""Sentence embeddings from a pretrained multilingual encoder, which is an optional extra."""

import math
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from cachetools import LRUCache
from sklearn.preprocessing import normalize

from htla.errors import InputError
from htla.features.text import is_bag
from htla.numerics import Floats

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
INSTALL = 'pip install ".[encoder]"'
MAX_CACHED_TEXTS = 50_000
SPARE_TOKENS = 4  # A word that a cut divides can take more tokens than before.
# A model needs a file of each of these kinds: its settings, its weights and its tokenizer.
_PARTS = (
    ("config.json", "modules.json"),
    ("**/*.safetensors", "**/pytorch_model*.bin"),
    ("**/tokenizer.json", "**/vocab.*", "**/*.model"),
)

# Every seed and round embeds the same texts again.
_cache: LRUCache[str, Floats] = LRUCache(MAX_CACHED_TEXTS)
_lock = threading.Lock()  # Guards the cache and the model: neither is thread-safe.


def model_name() -> str:
    """The encoder's name on the Hugging Face Hub, or its folder."""
    return os.environ.get("HTLA_ENCODER") or DEFAULT_MODEL


def installed() -> bool:
    return find_spec("sentence_transformers") is not None


def on_disk() -> bool:
    """Whether the encoder can be loaded without a download."""
    folder = _folder() if installed() else None
    return folder is not None and all(
        any(path.is_file() for pattern in part for path in folder.glob(pattern)) for part in _PARTS
    )


def _pin() -> dict[str, str]:
    return {"revision": DEFAULT_REVISION} if model_name() == DEFAULT_MODEL else {}


def _folder() -> Path | None:
    if os.path.isdir(model_name()):  # noqa: PTH112, since Path raises on a name that is too long.
        return Path(model_name())
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # It is neither a folder nor a name.
        found = try_to_load_from_cache(model_name(), "config.json", **_pin())
        return Path(found).parent if isinstance(found, str) else None
    return None


@cache
def load() -> Any:
    """Load the encoder, downloading it the first time."""
    if not installed():
        raise InputError(f"The encoder is an extra. In htla's folder, run: {INSTALL}")
    from sentence_transformers import SentenceTransformer

    try:
        # The usual one never changes, and with no network, asking the hub would take minutes.
        local = {"local_files_only": True} if _pin() and on_disk() else {}
        return SentenceTransformer(model_name(), **_pin(), **local)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"Could not load the encoder {model_name()}: {cause}") from None


def embed(texts: Sequence[str]) -> Floats:
    """The texts' embeddings, as rows of unit length."""
    if all(not text or is_bag(text) for text in texts):
        raise InputError("The encoder reads running text, and these documents are bags of words.")
    with _lock:
        # A copy, since the cache may be too small for all of one call's texts.
        vectors = {text: _cache[text] for text in texts if text in _cache}
        if new := [text for text in dict.fromkeys(texts) if text not in vectors]:
            for text, vector in zip(new, _encode(new), strict=True):
                vectors[text] = _cache[text] = vector
    return np.array([vectors[text] for text in texts], dtype=float)


def _encode(texts: Sequence[str]) -> Floats:
    """The mean embedding of each text's pieces, since the encoder reads only so many tokens."""
    model = load()
    pieces = [_pieces(model, text) for text in texts]
    vectors = model.encode(list(chain(*pieces)), normalize_embeddings=True)
    starts = np.cumsum([0, *map(len, pieces[:-1])])
    return np.asarray(normalize(np.add.reduceat(vectors, starts)))


def _pieces(model: Any, text: str) -> list[str]:
    """The text in the fewest pieces of equal length that the encoder reads whole."""
    if len(text.encode()) + SPARE_TOKENS <= (getattr(model, "max_seq_length", 0) or math.inf):
        return [text]  # A token has at least a byte, and some models have no limit.
    tokenizer = model.tokenizer
    tokens = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    offsets = tokens["offset_mapping"]
    room = model.max_seq_length - tokenizer.num_special_tokens_to_add()
    if len(offsets) <= room:
        return [text]
    count = math.ceil(len(offsets) / (room - SPARE_TOKENS))
    cuts = [offsets[len(offsets) * piece // count][0] for piece in range(1, count)]
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
