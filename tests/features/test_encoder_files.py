"""Which encoder is loaded, and when it counts as present."""

import sys
from types import SimpleNamespace

import pytest

from htla.features import embeddings

FILES = "config.json", "model.safetensors", "tokenizer.json"


@pytest.mark.parametrize("missing", [None, *FILES])
@pytest.mark.parametrize("is_named", [True, False])
def test_it_is_present_only_with_all_its_parts(tmp_path, monkeypatch, is_named, missing):
    def look_up(name, file, revision):
        assert (name, revision) == (embeddings.DEFAULT_MODEL, embeddings.DEFAULT_REVISION)
        return str(tmp_path / file) if (tmp_path / file).exists() else None

    hub = SimpleNamespace(try_to_load_from_cache=look_up)
    monkeypatch.setitem(sys.modules, "huggingface_hub", hub)
    monkeypatch.setattr(embeddings, "installed", lambda: True)
    monkeypatch.setenv("HTLA_ENCODER", "" if is_named else str(tmp_path))
    for name in (*(name for name in FILES if name != missing), "1_Pooling/config.json"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("{}")
    assert embeddings.on_disk() == (missing is None)


@pytest.mark.parametrize(("name", "revision"), [("", embeddings.DEFAULT_REVISION), ("a/b", None)])
def test_only_the_default_is_pinned(monkeypatch, name, revision):
    library = SimpleNamespace(SentenceTransformer=lambda _, revision=None, **__: revision)
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    monkeypatch.setattr(embeddings, "installed", lambda: True)
    monkeypatch.setenv("HTLA_ENCODER", name)
    monkeypatch.setattr(embeddings, "on_disk", lambda: False)
    assert embeddings.load.__wrapped__() == revision
