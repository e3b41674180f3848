"""What things cost, and what a budget holder asks. Commands, links and projects share these."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

from htla.errors import InputError
from htla.settings import ALL_SETTINGS, Config
from htla.settings.kinds import NOTHING, Choice, Number, titled

CURRENCIES = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", NOTHING: ""}
PER_WORD, PER_DOCUMENT = "word", "document"
EXAMPLE_BUDGET = 30.0


class Amount(Number):
    """A number as people type it, such as 0,15 or $1,200.50 or 70%."""

    def read(self, given: Any) -> Any:
        if isinstance(given, str):
            given = re.sub(rf"[\s'%{''.join(CURRENCIES.values())}]", "", given)
            if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?", given):
                given = given.replace(",", "")
            elif re.fullmatch(r"(\d*|[1-9]\d{0,2}(\.\d{3})+),\d+", given):
                given = given.replace(".", "").replace(",", ".")
        return super().read(given)


_PRICE: dict[str, Any] = {"low": 0.0001, "high": 1e6}
BUDGET = Amount(None, "Budget", "The most to spend.", low=0.0, high=1e12, unset=NOTHING)


@dataclass(frozen=True)
class Prices(Config):
    """The prices of all that can be bought. The defaults are examples."""

    currency: str = Choice(
        "USD", "Currency", "It changes only the symbol.",
        titles={name: symbol or "None" for name, symbol in CURRENCIES.items()},
    ).field()  # fmt: skip
    per: str = Choice(
        PER_WORD, "Translators bill by", "What the price of translating pays for.",
        titles=titled(PER_WORD, PER_DOCUMENT),
    ).field()  # fmt: skip
    price: float = Amount(
        0.1, "Price of translating", "For each word of running text, or for each document.",
        **_PRICE,
    ).field()  # fmt: skip
    word_price: float | None = Amount(
        None, "Price of a single word",
        "In money. Agencies often charge more than for a word of running text. Auto is that "
        "word's price, or 0.1 if you pay for each document.",
        **_PRICE,
    ).field()  # fmt: skip
    label_price: float = Amount(
        0.25, "Price of a label",
        "For labelling one target document. Half a minute at 30 an hour is 0.25.", **_PRICE,
    ).field()  # fmt: skip

    @property
    def symbol(self) -> str:
        return CURRENCIES[self.currency]

    def resolved(self, term_price: float) -> Self:
        """With a price for a single word: unless there is one, that of `term_price` in a text."""
        word = term_price * (self.price if self.per == PER_WORD else Prices.price)
        return replace(self, word_price=self.word_price or _within(word, self.settings()["price"]))

    def term_price(self, document_words: float) -> float:
        """A single word's price in words of running text, which is what a strategy weighs."""
        assert self.word_price
        in_text = self.price if self.per == PER_WORD else self.price / document_words
        return _within(self.word_price / in_text, ALL_SETTINGS["term_price"])

    def cost(self, documents: Any = 0, words: Any = 0, terms: Any = 0, labels: Any = 0) -> Any:
        """The money for documents with so many words, single words and labels. Arrays will do."""
        assert self.word_price
        texts = self.price * (words if self.per == PER_WORD else documents)
        return texts + self.word_price * terms + self.label_price * labels


def _within(value: float, setting: Number) -> float:
    """The value in the setting's range, without the rounding errors that would split the cache."""
    return float(min(max(float(f"{value:.6g}"), setting.low), setting.high))


@dataclass(frozen=True)
class Goal(Config):
    """The question to answer in money: the cost of a target, or else what a budget buys."""

    target: float | None = Amount(
        None, "Target in %",
        "The accuracy to reach, or the macro-F1 where that leads. Auto is the highest that every "
        "route surely reaches.",
        low=1.0, high=100,
    ).field()  # fmt: skip
    budget: float | None = BUDGET.field()
    volume: int | None = Amount(
        None, "Documents to label",
        "How many you have, which prices translating or labelling them all. Auto is the corpus's.",
        low=1, high=1_000_000_000,
    ).field()  # fmt: skip

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.target is not None and self.budget is not None:
            raise InputError("Give a target or a budget, and not both.")
