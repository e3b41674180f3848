"""DMMC: matrix completion with distribution matching."""
