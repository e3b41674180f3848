"""The choice of single words, with documents on offer too."""

from dataclasses import replace

from htla.active.strategies import words

STRATEGY = replace(
    words.STRATEGY,
    name="mixed",
    buys_documents=True,
    title="Words first",
    description="Translates single words, and then documents once those teach more for their "
    "price. It is the one that we recommend.",
    place=7,
)
