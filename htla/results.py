"""The library's view of records: the intervals and the figure that the pages show."""

from functools import partial

import pandas as pd
import plotly.graph_objects as go

from htla.active.strategies import LABELS
from htla.analysis.curves import AMOUNTS, Curves
from htla.analysis.means import method_means, metric_of, summary_of, sweep_means
from htla.errors import InputError
from htla.experiments.grids import Axis
from htla.reporting.charts.accuracy import accuracy_spec, method_chart
from htla.reporting.charts.sweep import heat_map, sweep_chart
from htla.reporting.warnings import SIMULATED, caveats_of
from htla.settings import parse_choices

# For the records of each function: the fields that tell two apart, and the others that are needed.
_FIELDS = {
    "strategy": (["seed", "round"], AMOUNTS),
    "method": (["seed", "budget"], ["pairs"]),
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
        and the gain is at the same cost. Beside "labels", both are in money. With several labels a
        document, intervals, gains and savings are those of a further field, ``macro_f1``.

    Examples
    --------
    >>> import htla
    >>> records = htla.run(strategy=["random", "design"], k=10, rounds=1, seeds=2)
    >>> htla.summarize(records)[["strategy", "pairs", "seeds"]]
      strategy  pairs  seeds
    0   random   10.0      2
    1   design   10.0      2
    """
    kind = _kind_of(records)
    if kind == "strategy":
        return summary_of(records, lambda each: Curves(each).summary())
    if kind == "method":
        return summary_of(records, method_means)
    return summary_of(records, partial(sweep_means, crossed=records["versus"].notna().any()))


def plot(records: pd.DataFrame, *, x: str = "pairs") -> go.Figure:
    """Draw records as the dashboard does: mean accuracies with their 95% intervals.

    Where one class dominates, or a document has several labels, it draws the macro-F1.

    Parameters
    ----------
    records : pandas.DataFrame
        What `run`, `compare` or `sweep` gave, or some of its rows.
    x : {"pairs", "cost"}, default "pairs"
        For `run`, the horizontal axis. It is always the cost in words if any strategy buys words,
        and money if one buys labels.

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
    kind = _kind_of(records)
    (x,) = parse_choices("axis", [x], ("pairs", "cost"))
    if records["accuracy"].isna().all():
        raise InputError("No record has an accuracy, so there is nothing to draw.")
    if kind == "strategy":
        return go.Figure(accuracy_spec(Curves(records), by_cost=x == "cost"))
    if kind == "method":
        return method_chart(records)
    names, metric = records[["param", "versus"]].iloc[0].dropna(), metric_of(records)
    means = sweep_means(records, crossed=len(names) > 1)
    values = (tuple(means[field].unique()) for field in ("value", "versus_value")[: len(names)])
    axes, simulated = list(map(Axis, names, values)), SIMULATED in caveats_of(records)
    if len(axes) > 1:
        return heat_map(means, axes[0], axes[1], metric, simulated=simulated)
    return sweep_chart(means, axes[0], metric, simulated=simulated)


def _kind_of(records: pd.DataFrame) -> str:
    """The field that tells which function gave the records, if they can be averaged."""
    columns = records.columns if isinstance(records, pd.DataFrame) else ()
    if not (kind := next((name for name in _FIELDS if name in columns), None)):
        raise InputError("Give the DataFrame of records from htla.run, compare or sweep.")
    keys, others = _FIELDS[kind]
    if kind == "strategy" and (records[kind] == LABELS).any():
        others = *others, "money"
    if missing := [name for name in (*keys, *others, "accuracy") if name not in columns]:
        raise InputError(f"The records lack the field {missing[0]!r}.")
    if records.empty:
        raise InputError("There are no records.")
    if records.duplicated([kind, *keys]).any():
        raise InputError(
            f"Several records have the same {', '.join([kind, *keys])}. "
            "Take one run at a time, or give each of its strategies another name."
        )
    return kind
