"""A figure with its 95% interval over seeds: Student's, the bootstrap's, and their wording."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import repeat
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from htla.numerics import Floats, Stream, seeded_rng

BOOTSTRAP_RESAMPLES = 2_000
MIN_SEEDS = 5  # A bootstrap over fewer is known to come out too narrow.
ONE_SEED = "one seed, so no interval"


class Unit(NamedTuple):
    """A kind of figure: how it is written, what it can be, and which value means no effect."""

    text: Callable[[float], str]
    possible: tuple[float, float] = (0, math.inf)
    no_effect: float | None = None


def format_points(difference: float) -> str:
    """A difference in accuracy, in percentage points with its sign."""
    return f"{100 * difference:+z.1f}".replace("-", "−")


ACCURACY = Unit("{:.1%}".format, (0, 1))
PERCENT = Unit(lambda share: f"{100 * share:.1f}", (0, 1))  # For a table that is headed "in %".
POINTS = Unit(format_points, (-1, 1), no_effect=0)
MULTIPLE = Unit("{:.1f}×".format, no_effect=1)


class Interval(NamedTuple):
    """A figure and its 95% interval, which words itself. With one seed, its ends are NaN.

    A bootstrap's figure or end is infinite where it lies beyond what the runs `explored`.
    """

    value: float
    low: float
    high: float
    seeds: int
    unit: Unit = POINTS
    bound: str | None = None  # "at least" or "at most", if the value is only a bound.
    explored: float = math.inf  # Only a bootstrap has a limit.

    @property
    def capped(self) -> tuple[float, float, float]:
        """The value and the ends, with what was explored in place of infinity."""
        value, low, high = (self.explored if math.isinf(each) else each for each in self[:3])
        return value, low, max(high, low)

    @property
    def varies(self) -> bool:
        """Whether the seeds differ, as they do not on a fixed split with all its pairs."""
        return math.isinf(self.high) or self.high - self.low > 1e-9

    @property
    def within_noise(self) -> bool:
        """Whether an effect could be none at all. With one seed, any could."""
        none = self.unit.no_effect
        return none is not None and not (round(self.low, 6) > none or round(self.high, 6) < none)

    @property
    def sign(self) -> int:
        """A gain's direction: 1 for a rise, -1 for a fall, and 0 if it is within the noise."""
        return 0 if self.within_noise else int(np.sign(self.value))

    @property
    def settled(self) -> bool:
        """Whether longer runs could no longer change it."""
        return not (math.isinf(self.value) or math.isinf(self.high))

    def __str__(self) -> str:
        return self.bounded(self.unit.text(self.capped[0]))

    @property
    def brief(self) -> str:
        """The value with its bound as a sign, for where there is no room."""
        return str(self).replace("at least", "≥").replace("at most", "≤")

    def bounded(self, amount: str) -> str:
        """An amount that follows from the value, after any "at least" or the like."""
        return f"{self.bound} {amount}" if self.bound else amount

    @property
    def span(self) -> str:
        """The ends, such as "1.2× to over 3.0×"."""
        low, high = map(self.unit.text, self.capped[1:])
        end = f"over {high}" if math.isinf(self.high) else high
        return end if low == high else f"{low} to {end}"

    @property
    def doubt(self) -> str:
        """How sure the value is, as a clause."""
        if self.seeds < 2:
            return ONE_SEED
        if not self.varies:
            return "the same on every seed, so no interval"
        return f"95% interval {self.span}{self.caveat}"

    @property
    def caveat(self) -> str:
        """Why the interval proves nothing, if it does not, to follow its ends."""
        is_narrow = math.isfinite(self.explored) and self.seeds < MIN_SEEDS
        too_few = ", on too few seeds to be sure" if is_narrow else ""
        return ", within the noise" if self.within_noise else too_few

    def cell(self, value: str = "") -> str:
        """The value for a table, with its ends in brackets if they add anything."""
        value = value or str(self)
        return f"{value} ({self.span})" if self.varies and self.span != value else value

    def against(self, other: str = "") -> str:
        """A gain in points, over `other` if that needs naming, with its doubt."""
        return f"{self} points{f' against {other}' if other else ''} ({self.doubt})"


def accuracies_of(means: pd.DataFrame) -> list[Interval]:
    """The interval in each row of a table of means."""
    columns = (means[field] for field in ("accuracy", "low", "high", "seeds"))
    return list(map(Interval, *columns, repeat(ACCURACY)))


def basis(seeds: int) -> str:
    """What a chart's or a table's figures rest on."""
    return f"means of {seeds} seeds, with 95% intervals" if seeds > 1 else ONE_SEED


def estimate(values: pd.Series | Floats, unit: Unit = POINTS) -> Interval:
    """The mean of the values that are not NaN, with Student's interval cut to what is possible."""
    samples = np.asarray(values, dtype=float)
    samples = samples[~np.isnan(samples)]
    count = len(samples)
    if count < 2:
        return Interval(float(samples[0]) if count else np.nan, np.nan, np.nan, count, unit)
    margin = stdtrit(count - 1, 0.975) * samples.std(ddof=1) / np.sqrt(count)
    mean = float(samples.mean())
    low, high = max(mean - margin, unit.possible[0]), min(mean + margin, unit.possible[1])
    return Interval(mean, float(low), float(high), count, unit)


def geometric_mean(ratios: Sequence[float]) -> Interval:
    """The mean of multiples, with Student's interval on their logarithms."""
    logarithms = estimate(np.log(ratios), Unit(str, (-np.inf, np.inf)))
    mean, low, high = np.exp(logarithms[:3]).tolist()
    return Interval(mean, low, high, logarithms.seeds, MULTIPLE)


def resample(by_seed: Floats) -> Floats:
    """The mean over seeds, in the real sample and then in each resample.

    Every table of as many seeds gets the same resamples, so comparisons between them are paired.
    """
    return np.asarray(_bootstrap_weights(len(by_seed)) @ by_seed)


@cache
def _bootstrap_weights(seeds: int) -> Floats:
    rng = seeded_rng(0, Stream.BOOTSTRAP)
    counts = rng.multinomial(seeds, [1 / seeds] * seeds, BOOTSTRAP_RESAMPLES)
    return np.asarray(np.vstack([np.ones(seeds), counts]) / seeds)


def bootstrap(
    samples: Floats, seeds: int, unit: Unit, explored: float = 0, bound: str | None = None
) -> Interval:
    """The percentile interval of a figure from `resample`. NaN counts against both ends."""
    low, high = (
        np.quantile(np.where(np.isnan(samples), fill, samples)[1:], level, method="nearest")
        if seeds > 1
        else np.nan
        for fill, level in ((0, 0.025), (np.inf, 0.975))
    )
    return Interval(float(samples[0]), float(low), float(high), seeds, unit, bound, explored)
