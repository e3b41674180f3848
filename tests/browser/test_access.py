"""Who finds a project: the server's owner, whoever has its key, and nobody else."""

import shlex
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from playwright.sync_api import expect

from htla.folders import projects_folder
from tests.support.documents import Translator, stored_project
from tests.support.driver import HTLA, Visitor, owners_address, serving, until
from tests.support.samples import ROOT


def is_shut_out(page, url, project):
    page.goto(url + project.link)
    (visitor := Visitor(page)).sees("a project that this browser does not have")
    visitor.sees("open the address with a token that it printed")
    expect(page.get_by_text(project.title)).to_have_count(0)
    expect(page.get_by_text(str(projects_folder()))).to_have_count(0)
    return visitor


def follow(page, address):
    page.goto(address)
    page.wait_for_url(lambda now: "data=" in now)


def sees_all_projects(page, url):
    page.goto(f"{url}/documents?project=new")
    Visitor(page).sees(f"Their files are in {projects_folder()}")


def test_the_token_leaves_the_address_and_lasts_through_reloads_and_tabs(page, url):
    project, visitor = stored_project("The owner's"), Visitor(page)
    follow(page, address := owners_address(url))
    visitor.go("Your documents")
    visitor.button(project.title).click()
    visitor.press("Step", "Keep")
    visitor.sees(str(project.store.path))
    links = page.locator("a").evaluate_all("links => links.map(link => link.href)")
    assert address.partition("=")[2] not in " ".join([page.url, *visitor.history(), *links])
    page.reload()
    visitor.sees("Their files are in")
    with page.context.new_page() as other:
        sees_all_projects(other, url)
        expect(other.get_by_text("You see only")).to_have_count(0)


def test_on_the_same_computer_with_no_token_only_the_key_opens_a_project(page, url):
    project = stored_project("Not for another account")
    follow(page, f"{url}/corpora?token=ü{'0' * 47}")
    assert "token" not in page.url
    visitor = is_shut_out(page, url, project)
    for key, answer in {"f" * 32: "has that key", f" {project.key.upper()}": "Bought:"}.items():
        page.get_by_role("textbox", name="Project key").fill(key)
        visitor.button("Open").click()
        visitor.sees(answer)
    assert project.key not in page.url
    page.reload()
    visitor.press("Step", "Keep")
    visitor.sees(project.key)
    expect(page.get_by_text(str(projects_folder()))).to_have_count(0)


def test_a_token_is_for_one_start_of_one_server(page, url, tmp_path):
    used, other = stored_project("In use"), stored_project("Never opened")
    follow(page, owners_address(url))
    with serving(HTLA, tmp_path) as second:
        is_shut_out(page, second, other)
        follow(page, old := owners_address(second))
        sees_all_projects(page, url)
        sees_all_projects(page, second)
        Visitor(page).button(used.title).click()
        Visitor(page).sees("Bought:")
    command = [sys.executable, "-m", "streamlit", "run", "app.py"]
    with serving(command, ROOT, "--server.port", urlsplit(second).port):
        follow(page, old)
        is_shut_out(page, second, other)
        page.goto(second + used.link)
        Visitor(page).sees("Bought:")
        follow(page, owners_address(second))
        sees_all_projects(page, second)


def test_the_browser_gets_the_token_through_a_private_file(page, tmp_path):
    (home := tmp_path / "home").mkdir()
    asked = tmp_path / "asked"
    script = f"import sys; open({str(asked)!r}, 'w').write(sys.argv[1])"
    browser = f"{shlex.join([sys.executable, '-c', script])} %s"
    desktop = {"HOME": str(home), "BROWSER": browser, "STREAMLIT_SERVER_HEADLESS": "false"}
    with serving(HTLA, tmp_path, **desktop) as url:
        until(lambda: asked.exists() and asked.read_text())
        assert owners_address(url).partition("=")[2] not in asked.read_text()
        folder = Path(url2pathname(urlsplit(asked.read_text()).path)).parent
        assert (folder.parent, folder.stat().st_mode & 0o777) == (home, 0o700)
        assert not folder.name.startswith(".")
        follow(page, asked.read_text())
        sees_all_projects(page, url)
        until(lambda: not folder.exists())


def test_an_upload_waits_in_private(page, url, tmp_path):
    (path := tmp_path / "table.csv").write_text("source,target,label\nbread,Brot,food\n")
    Translator(page, url).upload(path)
    until(lambda: [*projects_folder().glob("uploads/*.json")])
    paths = [projects_folder() / "uploads", *projects_folder().glob("uploads/[!.]*")]
    assert {path.stat().st_mode & 0o077 for path in paths} == {0}
