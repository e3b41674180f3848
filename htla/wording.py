"""English for messages and sentences."""


def plural(count: float, noun: str) -> str:
    """A count with its noun: "1 pair", "1,200 words"."""
    return f"{count:,.0f} {noun}{'' if round(count) == 1 else 's'}"
