"""A study of weighting functions, as means and in words.

Tasks of one seed share their topics and their g, so intervals are over seeds and not over tasks.
"""

import pandas as pd

from htla.analysis.comparisons import group_means, on_shared_seeds
from htla.analysis.intervals import seed_interval
from htla.io.records import counted
from htla.reporting.summaries import format_difference, format_mean, format_points
from htla.term_weighting.classifiers import CLASSIFIERS, LEARNED_FORMS


def _by_seed(records: pd.DataFrame, *by: str) -> pd.DataFrame:
    return records.groupby(["method", "seed", *by], sort=False)["accuracy"].mean().reset_index()


def method_means(records: pd.DataFrame, *by: str) -> pd.DataFrame:
    return group_means(_by_seed(records, *by), ["method", *by])


def _scores(records: pd.DataFrame) -> pd.DataFrame:
    """A row for each seed, and a column for each method."""
    scores = _by_seed(on_shared_seeds(records)).pivot(index="seed", columns="method")["accuracy"]
    return scores[[name for name in CLASSIFIERS if name in scores]]


def best_baseline(records: pd.DataFrame) -> str | None:
    baselines = _scores(records).drop(columns=list(LEARNED_FORMS), errors="ignore").mean()
    return None if baselines.empty else str(baselines.idxmax())


def leads(records: pd.DataFrame) -> pd.DataFrame:
    """Each method's paired difference from the best baseline, or else from the first method."""
    scores = _scores(records)
    gaps = scores.sub(scores[best_baseline(records) or scores.columns[0]], axis=0)
    rows = [(name, *seed_interval(own)) for name, own in gaps.items()]
    return pd.DataFrame(rows, columns=["method", "lead", "low", "high", "seeds"])


def table(records: pd.DataFrame) -> pd.DataFrame:
    scores, rows = _scores(records), []
    for name, lead, low, high, _ in leads(records).itertuples(index=False):
        interval = "" if pd.isna(low) else f" ({format_points(low)} to {format_points(high)})"
        rows.append(
            (
                CLASSIFIERS[name].title,
                format_mean(seed_interval(scores[name])),
                format_points(lead) + interval,
            )
        )
    return pd.DataFrame(rows, columns=["Method", "Accuracy in %", "Paired difference"])


def caption(records: pd.DataFrame) -> str:
    records = on_shared_seeds(records)
    first = records.iloc[0]
    unseen = "topics" if first["held_out"] == "topics" else "a corpus"
    return (
        f"{counted(records['task'].nunique(), 'test task')} of {first['classes']} classes, from "
        f"{unseen} that nothing was learned or tuned on. Intervals are 95%, over "
        f"{counted(records['seed'].nunique(), 'seed')}."
    )


def summary(records: pd.DataFrame) -> str:
    """Every learned form, since the better one is known only in hindsight."""
    scores, rival = _scores(records), best_baseline(records)
    learned = [name for name in LEARNED_FORMS if name in scores]
    if not (rival and learned):
        return f"The highest mean so far is {scores.mean().max():.1%}."
    parts = (
        f"the {name} g is {format_difference(scores[name] - scores[rival], 'it')}"
        for name in learned
    )
    best = f"{CLASSIFIERS[rival].title}, at {scores[rival].mean():.1%}"
    return f"The best baseline is {best}; {', and '.join(parts)}."


def size_summary(records: pd.DataFrame) -> str:
    records = on_shared_seeds(records)
    ends = {
        size: records[records["train"] == size] for size in records["train"].agg(["min", "max"])
    }
    return "\n\n".join(f"**{counted(n, 'document')} a class.** {summary(ends[n])}" for n in ends)


def penalty_summary(records: pd.DataFrame) -> str:
    """A middling penalty is fixed beforehand, so that no interval follows a choice."""
    records, parts = on_shared_seeds(records), []
    for name in LEARNED_FORMS:
        own = _by_seed(records[records["method"] == name], "penalty")
        scores = own.pivot(index="seed", columns="penalty", values="accuracy")
        if scores.shape[1] > 2:
            least, middle, most = scores.columns[[0, scores.shape[1] // 2 - 1, -1]]
            ends = [
                format_difference(scores[end] - scores[middle], f"{middle:g}")
                for end in (least, most)
            ]
            parts.append(f"For the {name} g, {least:g} is {ends[0]}, and {most:g} is {ends[1]}.")
    return " ".join(parts)
