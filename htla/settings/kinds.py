"""The kinds of setting. Each knows how to check a value, and to read and write it as text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from numbers import Integral, Real
from typing import Any

from htla.errors import InputError

AUTO, NOTHING = "auto", "none"
EVERY_CLASS = ""  # In a recall, the name for all classes that it does not name.

ClassShares = tuple[tuple[str, float], ...]  # Classes by name, each with its share of the target.


@dataclass(frozen=True)
class Setting:
    """A setting's declaration. This kind takes any value, which its user then checks."""

    default: Any
    title: str
    help: str = ""
    _: KW_ONLY
    symbol: str = ""
    takes: str = "str"  # Its type in the library's documentation.
    affects_fit: bool = True  # Whether it can change the fit to given pairs and labels.
    on_pages: bool = True  # Whether it has a control, and a parameter in links.
    in_projects: bool = True  # Whether projects and the estimator take it.

    def read(self, given: Any) -> Any:
        """The value that a flag's text, a link's or a keyword stands for. May raise ValueError."""
        return given

    def check(self, name: str, value: Any) -> None:
        """Raise InputError unless this is a value of the setting."""

    def text(self, value: Any) -> str:
        """The value as a flag or a link has it."""
        return ",".join(value) or NOTHING if isinstance(value, tuple) else str(value)

    def label(self, value: Any) -> str:
        """The value as a page shows it."""
        return self.text(value)

    def recorded(self, value: Any) -> Any:
        """The value as a record has it."""
        return value

    @property
    def type_name(self) -> str:
        return self.takes

    def field(self) -> Any:
        """The dataclass field that holds the setting's value."""
        return field(default=self.default, metadata={"setting": self})


@dataclass(frozen=True)
class Number(Setting):
    """A number in a range, which is whole if the range's start is. A default of None is `unset`."""

    _: KW_ONLY
    low: float
    high: float
    unset: str = AUTO
    page_limit: int | None = None  # Where more is more work than a link may ask of a server.
    ticks: Sequence[float] = ()  # Of its slider. With none, the number is typed.
    step: float | None = None

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int)

    @property
    def type_name(self) -> str:
        kind = "int" if self.whole else "float"
        return f"{kind} from {self.low:,.10g} to {self.high:,.10g}"

    def read(self, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        return None if self.default is None and given in (AUTO, NOTHING) else type(self.low)(given)

    def check(self, name: str, value: Any) -> None:
        is_number = isinstance(value, Integral if self.whole else Real)
        if not (self.low <= value <= self.high if is_number else value is self.default is None):
            number = "a whole number" if self.whole else "a number"
            raise InputError(
                f"{name} must be {number} from {self.low:,.10g} to {self.high:,.10g}, not {value}."
            )

    def text(self, value: Any) -> str:
        return self.unset if value is None else str(value).removesuffix(".0")


@dataclass(frozen=True)
class Choice(Setting):
    """One of several names, which a page shows by their titles."""

    _: KW_ONLY
    titles: Mapping[Any, str]

    @property
    def type_name(self) -> str:
        return "{" + ", ".join(f'"{name}"' for name in self.titles) + "}"

    def read(self, given: Any) -> Any:
        return None if self.default is None and given == AUTO else given

    def check(self, name: str, value: Any) -> None:
        if value not in (*self.titles, self.default):
            raise InputError(f"{name} must be {' or '.join(map(str, self.titles))}, not {value}.")

    def label(self, value: Any) -> str:
        return self.titles[value]


@dataclass(frozen=True)
class Choices(Choice):
    """Any of several names, in the order of their titles."""

    def read(self, given: Any) -> Any:
        names = parse_choices("name", given, [*self.titles, NOTHING])
        return tuple(name for name in self.titles if name in names)

    def check(self, name: str, value: Any) -> None:
        """`read` gives only known names."""

    def label(self, value: Any) -> str:
        return ", ".join(self.titles[name] for name in value) or NOTHING


@dataclass(frozen=True)
class Switch(Setting):
    takes: str = field(default="bool", kw_only=True)

    def read(self, given: Any) -> Any:
        return {"True": True, "False": False}.get(given, given) if isinstance(given, str) else given

    def check(self, name: str, value: Any) -> None:
        if value not in (False, True):
            raise InputError(f"{name} must be False or True, not {value}.")


@dataclass(frozen=True)
class YesOrNo(Choice):
    """A truth value, which may be left open."""

    titles: Mapping[Any, str] = field(default_factory=lambda: titled("yes", "no"), kw_only=True)

    @property
    def type_name(self) -> str:
        return "bool"

    def read(self, given: Any) -> Any:
        return {"yes": True, "no": False}.get(given, given) if isinstance(given, str) else given

    def check(self, name: str, value: Any) -> None:
        if value not in (False, True, None):
            raise InputError(f"{name} must be yes or no, not {value}.")


@dataclass(frozen=True)
class Shares(Setting):
    """Class shares, from a mapping or from text such as `a=0.7,b=30%`."""

    takes: str = field(default="mapping of label to float, or str", kw_only=True)

    def read(self, given: Any) -> ClassShares:
        return parse_shares(given)

    def text(self, value: ClassShares) -> str:
        return format_shares(value) or NOTHING

    def recorded(self, value: ClassShares) -> str | None:
        return format_shares(value)


@dataclass(frozen=True)
class Recall(Shares):
    """Shares to catch: one for every class, as in `0.9`, and any by name, as in `0.8,a=90%`."""

    takes: str = field(default="float, mapping of label to float, or str", kw_only=True)

    def read(self, given: Any) -> ClassShares:
        text = str(given) if isinstance(given, Real) else given
        bare = re.match(r"\s*([\d.]+)\s*(%?)\s*(?:[,;]|$)", text) if isinstance(text, str) else None
        wrong = InputError(f"A recall is above 0 and up to 1, as in 0.9 or a=90%, not {given!r}.")
        try:
            recall = parse_shares(text[bare.end() :] if bare else text)
            if bare:
                recall = (EVERY_CLASS, float(bare[1]) / (100 if bare[2] else 1)), *recall
        except ValueError:
            raise wrong from None
        if not all(0 < share <= 1 for _, share in recall):
            raise wrong
        return tuple(dict(recall).items())


def titled(*names: str) -> dict[str, str]:
    """Titles for names that need only a capital."""
    return {name: name.capitalize() for name in names}


def decades(lowest: int, highest: int) -> list[float]:
    """Zero, then 1 and 3 times each power of ten."""
    ticks = [float(f"{lead}e{power}") for power in range(lowest, highest) for lead in (1, 3)]
    return [0.0, *ticks, 10.0**highest]


def parse_list(given: object) -> list[str]:
    """The entries of a sequence, or of one string with commas. Nothing gives one empty entry."""
    entries = given.split(",") if isinstance(given, str) else given
    entries = entries if isinstance(entries, Iterable) else [entries]
    return [str(entry).strip() for entry in entries] or [""]


def parse_choices(kind: str, given: object, known: Iterable[str]) -> tuple[str, ...]:
    """The names in `given`, each once."""
    names = parse_list(given)
    for name in names:
        if name not in known:
            raise InputError(f"Unknown {kind} {name!r}: choose from {', '.join(known)}.")
    return tuple(dict.fromkeys(names))


def parse_shares(given: object) -> ClassShares:
    """Class shares from a mapping, or from text such as `a=0.7,b=30%`. Nothing gives none."""
    if given is None or (isinstance(given, str | tuple) and given in ("", "none", ())):
        return ()
    try:
        if isinstance(given, str):
            # A class may have commas in its name, so an entry ends only after a number.
            entries = re.findall(r"\s*(.+?)\s*=\s*([\d.e+-]+)\s*(%?)\s*(?:[,;]|$)|(.+)", given)
            given = [(name, float(text) / (100 if sign else 1)) for name, text, sign, _ in entries]
        pairs: Any = given.items() if hasattr(given, "items") else given
        shares = tuple((str(name), float(share)) for name, share in pairs)
    except (ValueError, TypeError):
        raise InputError("Class shares are written as in a=0.7,b=0.3 or a=70%.") from None
    for name, share in shares:
        if not 0 <= share <= 1:
            raise InputError(f"The share of {name!r} must be from 0 to 1 or 100%, not {share:g}.")
    return shares


def format_shares(shares: ClassShares) -> str | None:
    return ",".join(f"{name}={share:g}".removeprefix("=") for name, share in shares) or None
