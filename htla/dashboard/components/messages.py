"""Errors and notices as a page words them: with its controls in place of the commands' flags."""

import re

_CONTROLS = {
    r"--columns id=\.": "None as the column for id.",
    r"--columns source=,target=source": "None as the column for source, and source for target",
    r"--columns (\w+)=NAME": r"“Column for \1”",
    r"--(encoding|delimiter)": r"the \1 under “Not read correctly?”",
    r"--columns target=\.": "None as the column for target.",
    "--columns names others": "“Column for …” chooses others",
    "with --sheet": "under “Sheets”",
    "--replace": "“Replace earlier versions”",
    "--random": "“I drew these at random”",
    "accept a new class with --new-class NAME": "tick “Accept the new classes”",
    "with `htla project label`": "under “Label a sample”",
    "with `htla project set --class-shares`": "under “Score”",
    "with --table-labels sample": "under “Score”",
    " `htla project new` makes one.": "",
    "with --learn-on": "under “Learn on”",
    "leave --learn-on out": "learn on “Its other topics”",
}


def in_page_words(message: str) -> str:
    """The message, with the page's control in place of each flag that it names."""
    for flag, control in _CONTROLS.items():
        message = re.sub(flag, control, message)
    return message
