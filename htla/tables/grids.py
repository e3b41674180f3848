"""Moved to `sheets`."""

from htla.tables.sheets import Place as Place
