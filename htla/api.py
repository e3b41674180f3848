"""The library's functions. Each gives the records of the command with its name."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import pandas as pd

from htla.experiments.active_run import ActiveRun
from htla.options import build_comparison, build_run, build_sweep, run_experiment
from htla.settings import (
    COMPARISON_PAIRS,
    DEFAULT_DATA,
    DEFAULT_GRID,
    DEFAULT_METHODS,
    DEFAULT_STRATEGIES,
    SWEEP_PAIRS,
    CompletionConfig,
    ExperimentConfig,
    LearnerConfig,
    TuningConfig,
)


def run(
    data: str | os.PathLike[str] | pd.DataFrame = DEFAULT_DATA,
    *,
    strategy: Any = DEFAULT_STRATEGIES,
    k: int = ExperimentConfig.k,
    rounds: int = ExperimentConfig.rounds,
    seed: int = ExperimentConfig.seed,
    seeds: int = ExperimentConfig.seeds,
    gamma: float | Literal["auto"] = "auto",
    mu: float = CompletionConfig.mu,
    lam: float = CompletionConfig.lam,
    rank: int = CompletionConfig.rank,
    solver: str = CompletionConfig.solver,
    kernel: str = CompletionConfig.kernel,
    width: float | Literal["auto"] = "auto",
    mmd_bound: float | None = None,
    nonnegative: bool = False,
    passes: int = CompletionConfig.passes,
    step: float = CompletionConfig.step,
    model: str = LearnerConfig.model,
    encoder: bool = False,
    pay: str = LearnerConfig.pay,
    without: str = LearnerConfig.without,
    labels: int = LearnerConfig.labels,
    class_shares: str | Mapping[str, float] | None = None,
    lexicon: str | os.PathLike[str] | None = None,
    term_price: float = LearnerConfig.term_price,
    overlap: float | None = None,
    topic_shift: float | None = None,
    noise: float | None = None,
    scan_errors: float | None = None,
    skew: float | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    sheet: str | None = None,
    columns: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    cache: bool = False,
) -> pd.DataFrame:
    """Simulate buying translations round by round, and score each strategy after each round.

    Parameters
    ----------
    data : str, path-like or DataFrame, default "sim:en-de"
        A pair that ``htla corpora`` lists, which is downloaded if need be, or a table's path.
        A DataFrame has a table's columns: ``source``, ``target``, ``label`` and perhaps ``id``.
    strategy : str, callable, object or a sequence of them, default ("random", "mmd", "design")
        The strategies to compare. "mmd" is the rule of Zhou et al. (2016), "design" is ours, and
        "uncertainty" and "coreset" are standard rivals. "words" buys single words, and "mixed"
        words and then documents. For your own, see `Query`.
    k : int, default 20
        The number of documents or single words translated in each round.
    rounds : int, default 5
        The number of rounds. There are fewer if the pool runs out.
    seed, seeds : int, default 0 and 10
        The first seed, and the number of consecutive seeds. A seed fixes the split and every draw.
    gamma : float or "auto", default "auto"
        The weight γ of the nuclear norm. "auto" reads it from the data's singular values.
    mu : float, default 0
        The weight μ of the ℓ1 norm. Any value above 0 makes a round much slower.
    lam : float, default 1
        The weight λ of the maximum mean discrepancy (MMD) between the two languages.
    rank : int, default 60
        The cap on the number of latent factors.
    solver : {"factored", "ssgd"}, default "factored"
        Ours, or Algorithm 2 of the paper, which is hundreds of times slower.
    kernel : {"linear", "rbf"}, default "linear"
        The kernel of the "mmd" strategy and of the "ssgd" solver.
    width : float or "auto", default "auto"
        The RBF kernel's width. "auto" is the median distance between documents.
    mmd_bound : float, optional
        A bound on the squared MMD. λ is then the smallest value that keeps it.
    nonnegative : bool, default False
        Whether "ssgd" keeps every entry at 0 or above.
    passes, step : int and float, default 60 and 1.5
        The number of passes of "ssgd" over the columns, and its first step size.
    model : {"refined", "dmmc"}, default "refined"
        Our classifier, or the paper's SVM on the latent factors.
    encoder : bool, default False
        Whether the refined model is blended with a pretrained encoder. It needs ``htla[encoder]``.
    pay : {"document", "word"}, default "document"
        What a translation is charged by. By the word, "design" prefers shorter documents.
    without : str, default "nothing"
        A part to leave out of the refined model: "themes", "pairs", "sentences", "strings" or
        "self-training".
    labels : int, default 0
        The number of random target documents whose labels are bought before round 1. They give
        the target's class shares and teach the classifier, and are not scored.
    class_shares : mapping of str to float, or str, optional
        The target's class shares, as in ``{"a": 0.7, "b": 0.3}`` or "a=0.7,b=0.3". Classes that
        are not named divide the rest. With no shares and no labels, the source's are assumed.
    lexicon : str or path-like, optional
        Who translates single words: a file of word pairs, "gatitos", one of its languages as in
        "gatitos:fr", or "aligned", which flatters the method. By default the simulator's own list,
        else GATITOS if it has the language, else "aligned".
    term_price : float, default 1
        What a single word costs, in words of running text.
    overlap, topic_shift, noise, scan_errors, skew : float, optional
        The simulator's controls, from 0 to 1. By default, those of the simulated pair.
    encoding, delimiter, sheet : str, optional
        How to read a table, as in "cp1251", "semicolon" and "Sheet2". By default, detected.
    columns : str, optional
        The table's own column names, as in "source=English,target=German".
    jobs : int, default 1
        The number of processes, or -1 for one on each core. The results are the same.
    scheduler : str, optional
        The address of a Dask cluster to compute on. It needs ``htla[cluster]``.
    cache : bool, default False
        Whether finished rounds are kept on disk, so that another call goes on from them. Those
        of your own strategy never are.

    Returns
    -------
    pandas.DataFrame of shape (n_strategies * seeds * rounds, n_fields)
        A row for each ``strategy``, ``seed`` and ``round``: the ``pairs`` and ``words`` bought so
        far, the round's ``picks``, and the ``accuracy`` and ``macro_f1`` on the target documents,
        which are NaN where they have no labels. ``terms`` counts the single words, which count as
        one in ``pairs`` and ``words``, and at their price in ``cost``. The other fields describe
        the settings, the data and the fit.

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
    options = locals()
    return run_experiment(build_run(options, ActiveRun), options)


def compare(
    data: str | os.PathLike[str] | pd.DataFrame = DEFAULT_DATA,
    *,
    method: str | Sequence[str] = DEFAULT_METHODS,
    pairs: int | str | Sequence[int | str] = COMPARISON_PAIRS,
    tuning: str = TuningConfig.tuning,
    seed: int = ExperimentConfig.seed,
    seeds: int = ExperimentConfig.seeds,
    gamma: float | Literal["auto"] = "auto",
    mu: float = CompletionConfig.mu,
    lam: float = CompletionConfig.lam,
    rank: int = CompletionConfig.rank,
    solver: str = CompletionConfig.solver,
    kernel: str = CompletionConfig.kernel,
    width: float | Literal["auto"] = "auto",
    mmd_bound: float | None = None,
    nonnegative: bool = False,
    passes: int = CompletionConfig.passes,
    step: float = CompletionConfig.step,
    overlap: float | None = None,
    topic_shift: float | None = None,
    noise: float | None = None,
    scan_errors: float | None = None,
    skew: float | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    sheet: str | None = None,
    columns: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    cache: bool = True,
) -> pd.DataFrame:
    """Compare DMMC with other methods, on the same splits and the same random pairs.

    Parameters
    ----------
    data : str, path-like or DataFrame, default "sim:en-de"
        A pair that ``htla corpora`` lists, a table's path, or a DataFrame, as in `run`.
    method : str or sequence of str, default the six of Zhou et al. (2016)
        Any of "svm-sc", "lsi", "opca", "kcca", "tsl" and "dmmc", and of our "refined",
        "svm-sc-g", "encoder" and "refined-encoder".
    pairs : int, str or sequence, default "50,200,all"
        The numbers of pairs to try. "all" is the whole pool.
    tuning : {"none", "pairs", "hindsight"}, default "none"
        How each method's setting is chosen: by default, on held-out pairs, or by the target
        labels, which no user has.
    seed, seeds : int, default 0 and 10
        The first seed, and the number of consecutive seeds.
    gamma, mu, lam, rank, solver, kernel, width, mmd_bound, nonnegative, passes, step
        DMMC's parameters, as in `run`.
    overlap, topic_shift, noise, scan_errors, skew, encoding, delimiter, sheet, columns
        The simulator's controls and how to read a table, as in `run`.
    jobs, scheduler, cache
        Where to compute and whether to keep results, as in `run`. The cache is on by default.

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
    options = locals()
    return run_experiment(build_comparison(options), options)


def sweep(
    data: str | os.PathLike[str] | pd.DataFrame = DEFAULT_DATA,
    *,
    param: str,
    values: str | Sequence[float] = DEFAULT_GRID,
    versus: str | None = None,
    versus_values: str | Sequence[float] = DEFAULT_GRID,
    pairs: int | str = SWEEP_PAIRS,
    seed: int = ExperimentConfig.seed,
    seeds: int = ExperimentConfig.seeds,
    gamma: float | Literal["auto"] = "auto",
    mu: float = CompletionConfig.mu,
    lam: float = CompletionConfig.lam,
    rank: int = CompletionConfig.rank,
    solver: str = CompletionConfig.solver,
    kernel: str = CompletionConfig.kernel,
    width: float | Literal["auto"] = "auto",
    mmd_bound: float | None = None,
    nonnegative: bool = False,
    passes: int = CompletionConfig.passes,
    step: float = CompletionConfig.step,
    overlap: float | None = None,
    topic_shift: float | None = None,
    noise: float | None = None,
    scan_errors: float | None = None,
    skew: float | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    sheet: str | None = None,
    columns: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    cache: bool = True,
) -> pd.DataFrame:
    """Measure DMMC's accuracy as one parameter varies, or two.

    Parameters
    ----------
    data : str, path-like or DataFrame, default "sim:en-de"
        A pair that ``htla corpora`` lists, a table's path, or a DataFrame, as in `run`.
    param : {"gamma", "mu", "lam", "rank", "k"}
        The parameter to vary. With "k" the "design" strategy buys the pairs, and otherwise they
        are drawn at random.
    values : sequence of float, "default" or "paper", default "default"
        Its values, or the name of our grid or the paper's.
    versus : str, optional
        A second parameter. Every combination of values is tried.
    versus_values : sequence of float, "default" or "paper", default "default"
        The second parameter's values.
    pairs : int or "all", default 100
        The number of pairs.
    seed, seeds : int, default 0 and 10
        The first seed, and the number of consecutive seeds.
    gamma, mu, lam, rank, solver, kernel, width, mmd_bound, nonnegative, passes, step
        DMMC's parameters, as in `run`. Those that are not varied stay fixed.
    overlap, topic_shift, noise, scan_errors, skew, encoding, delimiter, sheet, columns
        The simulator's controls and how to read a table, as in `run`.
    jobs, scheduler, cache
        Where to compute and whether to keep results, as in `run`. The cache is on by default.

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
    options = locals()
    return run_experiment(build_sweep(options), options)
