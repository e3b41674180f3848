"""A comparison of term weighting functions, as tables and sentences.

Tasks of one seed share their topics and their g, so intervals are over seeds and not over tasks.
"""

import pandas as pd

from htla.analysis.intervals import group_means, on_shared_seeds, seed_interval
from htla.io.records import plural
from htla.reporting.summaries import format_difference, format_mean, format_points
from htla.term_weighting.classifiers import CLASSIFIERS, LEARNED_FORMS


def _by_seed(records: pd.DataFrame, *by: str) -> pd.DataFrame:
    return records.groupby(["method", "seed", *by], sort=False)["accuracy"].mean().reset_index()


def method_means(records: pd.DataFrame, *by: str) -> pd.DataFrame:
    return group_means(_by_seed(records, *by), ["method", *by])


def _scores(records: pd.DataFrame) -> pd.DataFrame:
    """Mean accuracies, with a row for each seed and a column for each method."""
    scores = _by_seed(on_shared_seeds(records)).pivot(index="seed", columns="method")["accuracy"]
    return scores[[name for name in CLASSIFIERS if name in scores]]


def _best_baseline(records: pd.DataFrame) -> str | None:
    baselines = _scores(records).drop(columns=list(LEARNED_FORMS), errors="ignore").mean()
    return None if baselines.empty else str(baselines.idxmax())


def paired_gains(records: pd.DataFrame) -> pd.DataFrame:
    """Each method's paired difference from the best baseline, or else from the first method."""
    scores = _scores(records)
    gains = scores.sub(scores[_best_baseline(records) or scores.columns[0]], axis=0)
    rows = [(name, *seed_interval(column)) for name, column in gains.items()]
    return pd.DataFrame(rows, columns=["method", "gain", "low", "high", "seeds"])


def table(records: pd.DataFrame) -> pd.DataFrame:
    scores, rows = _scores(records), []
    for name, gain, low, high, _ in paired_gains(records).itertuples(index=False):
        interval = "" if pd.isna(low) else f" ({format_points(low)} to {format_points(high)})"
        accuracy = format_mean(scores[name])
        rows.append((CLASSIFIERS[name].title, accuracy, format_points(gain) + interval))
    return pd.DataFrame(rows, columns=["Method", "Accuracy in %", "Paired difference"])


def caption(records: pd.DataFrame) -> str:
    records = on_shared_seeds(records)
    first = records.iloc[0]
    unseen = "topics" if first["held_out"] == "topics" else "a corpus"
    return (
        f"{plural(records['task'].nunique(), 'test task')} of {first['classes']} classes, from "
        f"{unseen} that nothing was learned or tuned on. Intervals are 95%, over "
        f"{plural(records['seed'].nunique(), 'seed')}."
    )


def summary(records: pd.DataFrame) -> str:
    """Each learned form against the best baseline. The better form is known only in hindsight."""
    scores, baseline = _scores(records), _best_baseline(records)
    learned = [name for name in LEARNED_FORMS if name in scores]
    if not (baseline and learned):
        return f"The highest mean so far is {scores.mean().max():.1%}."
    parts = (
        f"the {name} g is {format_difference(scores[name] - scores[baseline], 'it')}"
        for name in learned
    )
    best = f"{CLASSIFIERS[baseline].title}, at {scores[baseline].mean():.1%}"
    return f"The best baseline is {best}; {', and '.join(parts)}."


def size_summary(records: pd.DataFrame) -> str:
    """The `summary` at the smallest and the largest training size."""
    records = on_shared_seeds(records)
    return "\n\n".join(
        f"**{plural(size, 'document')} a class.** {summary(records[records['train'] == size])}"
        for size in records["train"].agg(["min", "max"]).unique()
    )


def penalty_summary(records: pd.DataFrame) -> str:
    """The extreme penalties against a middle one, fixed in advance so that intervals hold."""
    records, parts = on_shared_seeds(records), []
    for name in LEARNED_FORMS:
        means = _by_seed(records[records["method"] == name], "penalty")
        scores = means.pivot(index="seed", columns="penalty", values="accuracy")
        if scores.shape[1] > 2:
            lowest, middle, highest = scores.columns[[0, scores.shape[1] // 2 - 1, -1]]
            clauses = (
                f"{end:g} is {format_difference(scores[end] - scores[middle], f'{middle:g}')}"
                for end in (lowest, highest)
            )
            parts.append(f"For the {name} g, {', and '.join(clauses)}.")
    return " ".join(parts)
