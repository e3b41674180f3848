"""Errors and notices as a command words them: with a flag for each setting."""

import logging

from htla.errors import Remedy, worded
from htla.settings import flag_of

# A project's advice points to another action than the one that prints it.
_ACTIONS = {"sample": "`htla project label`", "class_shares": "`htla project set --class-shares`"}


def with_flags(message: object) -> str:
    return worded(message, _flag)


def _flag(remedy: Remedy) -> str:
    flag = f"{flag_of(remedy.setting)} {remedy.value}".rstrip()
    return _ACTIONS.get(remedy.setting, flag)


def log_with_flags(record: logging.LogRecord) -> bool:
    """A logging filter, for the notices that the library logs."""
    record.msg = with_flags(record.msg)
    return True
