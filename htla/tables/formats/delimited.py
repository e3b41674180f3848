"""Moved to `files`."""

from htla.tables.files import DELIMITERS as DELIMITERS
