"""The library's functions. Each gives the records of the command with its name."""

import pandas as pd

from htla import keywords
from htla.experiments.active_run import ActiveRun
from htla.options import Options, build_comparison, build_run, build_sweep, run_experiment
from htla.settings.signatures import with_keywords


@with_keywords(keywords.RUN)
def run(options: Options) -> pd.DataFrame:
    """Simulate buying translations round by round, and score each strategy after each round.

    A strategy may be your own: see `Query`. Its rounds are never cached.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    pandas.DataFrame of shape (n_strategies * seeds * rounds, n_fields)
        A row for each ``strategy``, ``seed`` and ``round``: the ``pairs`` and ``words`` bought so
        far, the round's ``picks`` with their ``scores``, and the ``accuracy`` and ``macro_f1`` on
        the target documents, NaN without labels. ``terms`` counts the single words, which count as
        one in ``pairs`` and ``words``, and at their price in ``cost``. ``money`` is the price of
        all that was bought so far, ``labels`` included. The other fields describe the settings,
        the data and the fit.

    Raises
    ------
    InputError
        If the data or a setting cannot be used. The message names the cause.

    Examples
    --------
    >>> import htla
    >>> records = htla.run("sim:en-de", strategy="design", k=10, rounds=2, seeds=1)
    >>> records[["strategy", "round", "pairs"]]
      strategy  round  pairs
    0   design      1     10
    1   design      2     20
    """
    return run_experiment(build_run(options, ActiveRun), options)


@with_keywords(keywords.COMPARE)
def compare(options: Options) -> pd.DataFrame:
    """Compare DMMC with other methods, on the same splits and the same random pairs.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    pandas.DataFrame of shape (n_methods * seeds * n_budgets, n_fields)
        A row for each ``method``, ``seed`` and number of ``pairs``, with its ``accuracy`` and the
        ``setting`` that was chosen.

    Examples
    --------
    >>> import htla
    >>> records = htla.compare(method=["lsi", "dmmc"], pairs=50, seeds=1)
    >>> records[["method", "seed", "pairs"]]
      method  seed  pairs
    0    lsi     0     50
    1   dmmc     0     50
    """
    return run_experiment(build_comparison(options), options)


@with_keywords(keywords.SWEEP)
def sweep(options: Options) -> pd.DataFrame:
    """Measure DMMC's accuracy as one parameter varies, or two.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    pandas.DataFrame of shape (n_values * n_versus_values * seeds, n_fields)
        A row for each ``value``, ``versus_value`` and ``seed``, with its ``accuracy`` and the
        solution's ``solution_rank``, ``sparsity`` and ``mmd``.

    Examples
    --------
    >>> import htla
    >>> records = htla.sweep(param="lam", values=[0, 1], pairs=20, seeds=1)
    >>> records["value"].tolist()
    [0.0, 1.0]
    >>> bool(records["mmd"][1] < records["mmd"][0])  # λ pulls the two languages together.
    True
    """
    return run_experiment(build_sweep(options), options)
