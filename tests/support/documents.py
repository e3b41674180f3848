"""Projects on a dashboard's disk, and a visitor of the Your documents page."""

import hashlib
import secrets
from typing import NamedTuple

from htla.folders import projects_folder
from htla.projects.documents import create
from htla.projects.file import ProjectFile
from htla.projects.state import ProjectSettings
from tests.support.driver import Visitor
from tests.support.samples import small_rows
from tests.support.translator import untranslated


class StoredProject(NamedTuple):
    store: ProjectFile
    title: str
    batch: list[str]

    @property
    def key(self):
        return self.store.path.stem

    @property
    def link(self):
        return f"/documents?project={hashlib.sha256(self.key.encode()).hexdigest()[:10]}"

    def texts(self):
        state = self.store.read()
        return {state.rows[i].id: state.current(i) for i in state.bought}


def stored_project(title, rows=None, start=0):
    """A project with an open batch of six documents, from this place in its pool."""
    rows = rows or untranslated(small_rows())
    store = ProjectFile(projects_folder() / f"{secrets.token_hex(16)}.htla")
    create(store, rows, ProjectSettings(title, "design", table_labels="score"))
    batch = [i for i, row in enumerate(rows) if row.source and not row.label][start : start + 6]
    with store.write() as transaction:
        transaction.add_batch(batch)
    return StoredProject(store, title, [rows[i].id for i in batch])


class Translator(Visitor):
    """A visitor who has these projects' cookies, and opens the first."""

    def __init__(self, page, url, *projects):
        super().__init__(page)
        self.project = next(iter(projects), None)
        cookies = [
            {"name": f"htla_project_{each.key}", "value": "1", "url": url} for each in projects
        ]
        page.context.add_cookies(cookies)
        page.goto(url + (self.project.link if projects else "/documents"))
        self.heading(self.project.title if projects else "Your documents")

    def heading(self, text):
        self.page.get_by_role("heading", name=text).wait_for()

    def field(self, id_):
        return self.page.get_by_role("textbox", name=f"Translation of {id_}", exact=True)

    def row(self, id_):
        return self.page.locator(".editor-row", has=self.field(id_))

    def type(self, id_, text):
        self.field(id_).fill(text)
        self.field(id_).blur()

    def upload(self, path, side=None):
        """Into the field for this side's file, or else into the other one."""
        fields = self.page.get_by_test_id("stFileUploader")
        place = f".st-key-file-{side} *" if side else ":not([class*='st-key-file-'] *)"
        field = fields.and_(self.page.locator(place))
        field.wait_for()
        field.locator("input[type=file]").set_input_files(path)

    def upload_batch(self, path):
        self.page.get_by_role("tab", name="By spreadsheet").click()
        self.upload(path)

    def download(self, label, folder):
        with self.page.expect_download() as got:
            self.button(label).click()
        got.value.save_as(path := folder / got.value.suggested_filename)
        return path
