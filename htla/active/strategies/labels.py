"""Labelling random target documents: the route that needs no translator."""

from dataclasses import replace

from htla.active.strategies import random

STRATEGY = replace(
    random.STRATEGY,
    name="labels",
    buys_labels=True,
    buys_documents=False,
    title="Labels alone",
    description="Translates nothing, and has random target documents labelled.",
    place=1.5,
)
