"""Tables 1 and 2 of Zhou et al. (2016): accuracy in %, with all of each corpus's pairs."""

from collections.abc import Mapping

import pandas as pd

from htla.models.methods import PAPER_METHODS

SOURCE = "Zhou et al. (2016)"
_COLUMNS = "svm-sc", "opca", "kcca", "lsi", "tsl", "dmmc"
_TABLES = {
    "cls:books-fr": (72.35, 68.70, 69.75, 71.56, 73.95, 76.52),
    "cls:dvd-fr": (74.50, 65.45, 72.55, 71.22, 74.30, 76.23),
    "cls:music-fr": (67.40, 67.95, 70.17, 67.39, 71.15, 74.05),
    "cls:books-de": (74.12, 69.00, 73.69, 72.43, 75.98, 77.47),
    "cls:dvd-de": (73.75, 71.63, 74.79, 74.76, 76.01, 78.28),
    "cls:music-de": (73.25, 65.12, 69.86, 72.18, 74.57, 76.60),
    "cls:books-jp": (60.83, 58.69, 62.02, 62.22, 65.81, 68.54),
    "cls:dvd-jp": (69.36, 66.60, 66.17, 66.47, 70.72, 72.12),
    "cls:music-jp": (65.59, 64.40, 63.80, 65.54, 68.22, 71.37),
    "reuters:FR": (63.77, 58.70, 63.41, 61.77, 63.18, 65.52),
    "reuters:GR": (47.59, 53.18, 55.71, 54.48, 56.08, 58.23),
    "reuters:IT": (49.23, 52.95, 56.17, 55.39, 57.15, 60.76),
    "reuters:SP": (53.63, 55.00, 56.69, 55.53, 56.98, 62.64),
}
TASKS = tuple(_TABLES)


def accuracies(spec: str) -> dict[str, float]:
    """The published accuracies by method, from 0 to 1. Empty for data that the paper lacks."""
    percents = zip(_COLUMNS, _TABLES.get(spec, ()), strict=False)
    return {method: round(percent / 100, 4) for method, percent in percents}


def table() -> pd.DataFrame:
    titles = [PAPER_METHODS[name].title for name in _COLUMNS]
    return pd.DataFrame.from_dict(_TABLES, orient="index", columns=titles)


def difference(spec: str, sizes: Mapping[str, int]) -> str:
    """How the data behind the published figures differs from a split of these sizes."""
    if spec not in _TABLES:
        return f"{SOURCE} has no figures for this data, only for Webis-CLS-10 and Reuters."
    ours = "{labelled:,} labelled documents, {pool:,} pairs and {target:,} target documents"
    if spec.startswith("cls:"):
        theirs = "2,000 reviews in each training or test set, and 2,000 pairs"
    else:
        theirs = "up to 5,000 stories a language, in a split that it does not give"
    return (
        f"The published figures are from {SOURCE}, which had {theirs}. This copy has "
        f"{ours.format_map(sizes)}. The features and the tuning differ too, so compare the order "
        "of the methods rather than their heights."
    )
