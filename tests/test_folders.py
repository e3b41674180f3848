"""The cache and the projects are private, and a folder that has other uses is left as it is."""

import os
import sys
from pathlib import Path

import pytest

import htla
from htla import InputError, datasets
from htla.dashboard.state import project_storage
from htla.datasets import topics
from htla.datasets.storage import find_file
from htla.datasets.words import gatitos
from htla.folders import cache_folder, projects_folder
from tests.support.upstream import lay_out

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="modes mean nothing there")

KEY = "0123456789abcdef" * 2
PROJECTS = [f"{KEY}.htla", f"{KEY}.htla-journal", "deleted/old.htla", f"uploads/{KEY}-new.json"]
FITS = ["results/cache.db", "fits/cache.db", "fits/cache.db-wal", f"written/{KEY}{KEY}"]
KINDS = [(cache_folder, FITS), (projects_folder, PROJECTS)]


@pytest.fixture
def named(tmp_path, monkeypatch):
    """An existing folder that every account can read, named as both."""
    umask = os.umask(0o022)
    (folder := tmp_path / "named").mkdir()
    for variable in ("HTLA_CACHE", "HTLA_PROJECTS"):
        monkeypatch.setenv(variable, str(folder))
    yield folder
    os.umask(umask)


def fill(folder, names):
    lay_out({name: name.encode() for name in names}, folder)


def exposed(folder):
    return [path for path in (folder, *folder.rglob("*")) if path.lstat().st_mode & 0o077]


def test_a_new_cache_is_private_from_the_library(named, monkeypatch):
    monkeypatch.setenv("HTLA_CACHE", str(cache := named / "new/cache"))
    htla.run(strategy="random", rounds=1, seeds=1, cache=True)
    assert (cache / "results/cache.db").stat().st_size
    assert exposed(cache) == []


@pytest.mark.parametrize(("find", "names"), KINDS)
def test_an_existing_folder_is_closed_with_all_that_it_holds(named, find, names):
    fill(named, names)
    assert (find(), exposed(named)) == (named, [])
    fill(named, ["notes.txt"])
    assert find() == named


def test_the_default_folder_is_closed_whatever_it_holds(named, monkeypatch):
    monkeypatch.delenv("HTLA_PROJECTS")
    monkeypatch.setenv("XDG_DATA_HOME", str(named))
    fill(default := named / "htla/projects", ["notes.txt"])
    (default / "link").symlink_to(named)
    assert (projects_folder(), exposed(default)) == (default, [default / "link"])
    assert named.stat().st_mode & 0o777 == 0o755


def test_a_cache_with_every_download_is_still_ours(named):
    files = [datasets.find(family.specs[0])[1].files for family in datasets.FAMILIES.values()]
    for each in filter(None, [*files, topics.find("r52").files, gatitos.files("fr")]):
        fill(named, [f"{each.folder}/file", *getattr(each.upstream, "names", ())])
    assert cache_folder() == named


@pytest.mark.parametrize(("find", "names"), KINDS)
def test_in_a_folder_with_other_things_only_ours_move_and_close(named, find, names):
    fill(named, [*names, *(others := ["notes.txt", "results/mine.csv", "mine.htla"])])
    inner = find()
    assert (inner.parent, exposed(inner), find()) == (named, [], inner)
    assert [(inner / name).read_text() for name in names] == names
    assert not any((named / name).exists() for name in names)
    assert {named, named / "results", *(named / name for name in others)} <= {*exposed(named)}


def test_a_folder_for_sharing_stays_so_and_its_corpora_are_found(named):
    fill(named, ["nusax/file"])
    named.chmod(0o1777)
    assert cache_folder().parent == named
    assert named.stat().st_mode & 0o7777 == 0o1777
    assert find_file("nusax/file") == named / "nusax/file"


def test_the_owners_own_files_stay_in_reach_beside_other_things(named, monkeypatch):
    fill(named, ["notes.txt", "mine.htla", f"{KEY}.htla"])
    monkeypatch.setattr(project_storage.owner, "is_visiting", lambda: True)
    monkeypatch.setattr(project_storage, "own_keys", set)
    for deleted in (True, False):
        project_storage.set_deleted("mine", deleted)
        found = {each.key: each.is_deleted for each in project_storage.projects().values()}
        assert found == {"mine": deleted, KEY: False}


def test_another_accounts_folder_is_neither_changed_nor_written_to(named, monkeypatch):
    monkeypatch.setattr(os, "getuid", lambda: 54_321)
    (named / "htla-54321").mkdir()
    with pytest.raises(InputError, match=r"is not yours\. Name another folder in HTLA_CACHE"):
        cache_folder()
    assert exposed(named) == [named, named / "htla-54321"]


def test_a_folder_that_cannot_be_closed_is_not_used(named, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr(Path, "chmod", refuse)
    inner = projects_folder()
    assert (inner.parent, exposed(inner)) == (named, [])
