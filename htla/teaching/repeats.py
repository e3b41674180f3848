"""The inspected round repeated over seeds, so that no view rests on one lucky draw."""

import pandas as pd

from htla.active.strategies import BASELINE
from htla.analysis.intervals import estimate
from htla.experiments.active_run import ActiveRun
from htla.settings import DEFAULT_STRATEGIES, CompletionConfig, ExperimentConfig, LearnerConfig
from htla.teaching import inspection
from htla.teaching.inspection import ROUNDS, YOU, K, Rounds, small_splits
from htla.wording import plural

SEEDS = range(ExperimentConfig.seeds)


def strategies_run(config: CompletionConfig) -> ActiveRun:
    """Every strategy's rounds on the small corpus, to compare a user's own picks with."""
    plan = ExperimentConfig(K, ROUNDS)
    return ActiveRun(small_splits(), DEFAULT_STRATEGIES, plan, LearnerConfig.paper(config))


def random_draws(config: CompletionConfig, pairs: int) -> ActiveRun:
    """Random draws of exactly this many pairs, from the same pool as a user's."""
    plan = ExperimentConfig(pairs, 1)
    return ActiveRun(small_splits(), [BASELINE], plan, LearnerConfig.paper(config))


def manual_summary(curve: pd.DataFrame, draws: pd.DataFrame) -> str:
    """A user's latest accuracy, among the `random_draws` of as many pairs, if it has one."""
    pairs, accuracy = curve.iloc[-1]
    if pd.isna(accuracy):
        return ""
    sentence = f"With {plural(pairs, 'pair')} you label {accuracy:.1%} correctly."
    if (accuracies := draws["accuracy"].dropna()).empty:
        return sentence
    return (
        f"{sentence} That beats {(accuracies < accuracy).sum()} of {len(accuracies)} random draws "
        f"of {plural(pairs, 'pair')}, which run from {accuracies.min():.1%} to "
        f"{accuracies.max():.1%}. One try can be luck."
    )


def matching_accuracies(rounds: Rounds) -> pd.DataFrame:
    """The accuracy with and without matching, on each seed's own sample of texts.

    A user's picks exist in one sample only, so as many random ones stand in for them.
    """
    rows, rounds = [], rounds._replace(buyer=BASELINE) if rounds.buyer == YOU else rounds
    for seed in SEEDS:
        completions = inspection.with_and_without_matching(inspection.run_rounds(rounds, seed)[-1])
        rows.append([inspection.completion_accuracy(each, seed) for each in completions])
    return pd.DataFrame(rows, columns=["with", "without"], dtype=float).dropna()


def matching_summary(accuracies: pd.DataFrame, buyer: str) -> str:
    if accuracies.empty:
        return ""
    on, off = accuracies["with"], accuracies["without"]
    pairs = ", with as many random pairs" if buyer == YOU else ""
    return (
        f"Over {plural(len(on), 'seed')}{pairs}, matching labels {on.mean():.1%} correctly: "
        f"{estimate(on - off).against(f'{off.mean():.1%} without it')}. It wins on "
        f"{(on > off).sum()} and loses on {(on < off).sum()}."
    )
