"""Errors and notices as a command words them: with a flag for each setting."""

import logging

from htla.errors import Remedy, worded
from htla.settings import flag_of

# A project's advice points to another action than the one that prints it.
_ACTIONS = {
    "sample": "label",
    "dictionary": "extend --glossary gatitos:CODE",
    "class_shares": "set --class-shares",
    "project_labels": "set --several-labels yes",
}


def with_flags(message: object) -> str:
    return worded(message, _flag)


def _flag(remedy: Remedy) -> str:
    if action := _ACTIONS.get(remedy.setting):
        return f"`htla project {action}{f' --k {remedy.value}' if remedy.value else ''}`"
    return f"{flag_of(remedy.setting)} {remedy.value}".rstrip()


def log_with_flags(record: logging.LogRecord) -> bool:
    """A logging filter, for the notices that the library logs."""
    record.msg = with_flags(record.msg)
    return True
