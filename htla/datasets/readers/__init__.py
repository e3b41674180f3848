"""Readers of published corpora: a module for each file layout, with its corpora in `FAMILIES`."""
