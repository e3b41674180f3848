"""The library's view of records: the intervals and the figure that the pages show."""

import pandas as pd
import plotly.graph_objects as go

from htla.analysis.intervals import learning_curves, method_means, sweep_means
from htla.analysis.savings import RunResult
from htla.errors import InputError
from htla.experiments.grids import Axis
from htla.reporting import warnings
from htla.reporting.charts.accuracy import accuracy_chart, method_chart
from htla.reporting.charts.sweep import heat_map, sweep_chart
from htla.settings import parse_choices

# For the records of each function: the fields that tell two apart, and the others that are needed.
_FIELDS = {
    "strategy": (["seed", "round"], ["pairs", "words"]),
    "method": (["seed", "budget"], ["pairs", "tuning"]),
    "param": (["seed", "value", "versus_value"], ["versus", "solution_rank", "sparsity", "mmd"]),
}


def summarize(records: pd.DataFrame) -> pd.DataFrame:
    """Average records over their seeds, with 95% intervals.

    Parameters
    ----------
    records : pandas.DataFrame
        What `run`, `compare` or `sweep` gave, or some of its rows.

    Returns
    -------
    pandas.DataFrame
        The mean ``accuracy`` with its ``low`` and ``high``, for each strategy and round, method and
        budget, or value. For `run`, these are the fields of ``htla run --summary``, with the
        ``gain`` over "random" and the multiple ``saved``. Nothing more is run, so a saving may be a
        bound, which ``saved_bound`` then names. If any strategy buys words, the saving is in words,
        and the gain is at the same cost.

    Examples
    --------
    >>> import htla
    >>> records = htla.run(strategy=["random", "design"], k=10, rounds=1, seeds=2)
    >>> htla.summarize(records)[["strategy", "pairs", "seeds"]]
      strategy  pairs  seeds
    0   random   10.0      2
    1   design   10.0      2
    """
    kind, records = _checked(records)
    if kind == "strategy":
        return RunResult(records, records["round"].max(), {}).summary()
    if kind == "method":
        return method_means(records)
    return sweep_means(records, crossed=records["versus"].notna().any())


def plot(records: pd.DataFrame, *, x: str = "pairs") -> go.Figure:
    """Draw records as the dashboard does: mean accuracies with their 95% intervals.

    Parameters
    ----------
    records : pandas.DataFrame
        What `run`, `compare` or `sweep` gave, or some of its rows.
    x : {"pairs", "cost"}, default "pairs"
        For `run`, the horizontal axis. It is always the cost in words if any strategy buys words.

    Returns
    -------
    plotly.graph_objects.Figure
        It has a line for each strategy or method, and says if the data is simulated.

    Examples
    --------
    >>> import htla
    >>> figure = htla.plot(htla.run(strategy="random", k=10, rounds=2, seeds=1))
    >>> [trace.name for trace in figure.data if trace.name]
    ['Random']
    """
    kind, records = _checked(records)
    (x,), simulated = parse_choices("axis", [x], ("pairs", "cost")), records["simulated"].any()
    if records["accuracy"].isna().all():
        raise InputError("No record has an accuracy, so there is nothing to draw.")
    if kind == "strategy":
        return accuracy_chart(
            learning_curves(records),
            budget=records["pairs"].max(),
            references={},
            simulated=bool(simulated),
            aligned=warnings.is_aligned(records),
            by_cost=x == "cost",
        )
    if kind == "method":
        hindsight = bool((records["tuning"] == "hindsight").any())
        return method_chart(method_means(records), hindsight=hindsight, simulated=bool(simulated))
    names, means = records[["param", "versus"]].iloc[0].dropna(), summarize(records)
    values = (tuple(means[field].unique()) for field in ("value", "versus_value")[: len(names)])
    axes = list(map(Axis, names, values))
    if len(axes) > 1:
        return heat_map(means, axes[0], axes[1], "accuracy", simulated=bool(simulated))
    return sweep_chart(means, axes[0], simulated=bool(simulated))


def _checked(records: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """The field that tells the records' kind, and the records with any field that came later."""
    columns = records.columns if isinstance(records, pd.DataFrame) else ()
    if not (kind := next((name for name in _FIELDS if name in columns), None)):
        raise InputError("Give the DataFrame of records from htla.run, compare or sweep.")
    keys, others = _FIELDS[kind]
    if missing := [name for name in (*keys, *others, "accuracy") if name not in columns]:
        raise InputError(f"The records lack the field {missing[0]!r}.")
    if records.empty:
        raise InputError("There are no records.")
    if records.duplicated([kind, *keys]).any():
        raise InputError(
            f"Several records have the same {', '.join([kind, *keys])}. "
            "Take one run at a time, or give each of its strategies another name."
        )
    later = {"terms": 0, "cost": records.get("words"), "lexicon": None, "simulated": False}
    added = {name: value for name, value in later.items() if name not in columns}
    return kind, records.assign(**added).reset_index(drop=True)
