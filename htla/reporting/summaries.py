"""An experiment's progress in words."""

from htla.analysis.intervals import format_points as format_points
from htla.compute.progress import Progress
from htla.wording import plural

_UNITS = ("hour", 3_600), ("minute", 60), ("second", 1)


def progress_summary(progress: Progress) -> str:
    done, total, seconds = progress
    text = f"{done:,} of {total:,} done"
    if seconds is None or done == total:
        return text
    unit, size = next(entry for entry in _UNITS if seconds >= 2 * entry[1] or entry[1] == 1)
    return f"{text}, about {plural(max(seconds / size, 1), unit)} left"
