"""Workbooks as a real spreadsheet program saves them."""

import os
import shutil
import subprocess

import pytest


def saved_by_libreoffice(path, suffix):
    if not (program := shutil.which("soffice")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("this needs LibreOffice on PATH")
    folder = path.parent / "libreoffice"
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    line = [program, profile, "--headless", "--convert-to", suffix, "--outdir", folder, path]
    subprocess.run(line, check=True, capture_output=True, timeout=300)
    return folder / f"{path.stem}.{suffix}"
