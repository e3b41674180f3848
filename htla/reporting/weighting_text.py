"""A comparison of term weighting functions, as tables and sentences.

Tasks of one seed share their topics and their g, so intervals are over seeds and not over tasks.
"""

import pandas as pd

from htla.analysis.intervals import Interval, basis, estimate
from htla.analysis.means import group_means, on_shared_seeds
from htla.reporting.comparison_text import format_mean
from htla.weighting.classifiers import CLASSIFIERS, LEARNED_FORMS
from htla.wording import capitalized, plural

UNDECIDED = "Too close to tell."
NEGLIGIBLE = 0.01  # A change in accuracy.


def _by_seed(records: pd.DataFrame, *by: str) -> pd.DataFrame:
    return records.groupby(["method", "seed", *by], sort=False)["accuracy"].mean().reset_index()


def method_means(records: pd.DataFrame, *by: str) -> pd.DataFrame:
    return group_means(_by_seed(records, *by), ["method", *by])


def _scores(records: pd.DataFrame) -> tuple[pd.DataFrame, str | None]:
    """Mean accuracies, with a row for each seed and a column a method, and the best baseline."""
    scores = _by_seed(on_shared_seeds(records)).pivot(index="seed", columns="method")["accuracy"]
    scores = scores[[name for name in CLASSIFIERS if name in scores]]
    baselines = scores.drop(columns=list(LEARNED_FORMS), errors="ignore").mean()
    return scores, None if baselines.empty else str(baselines.idxmax())


def paired_gains(records: pd.DataFrame) -> dict[str, Interval]:
    """Each method's paired difference from the best baseline, or else from the first method."""
    scores, baseline = _scores(records)
    return {name: estimate(scores[name] - scores[baseline or scores.columns[0]]) for name in scores}


def table(records: pd.DataFrame) -> pd.DataFrame:
    scores, _ = _scores(records)
    rows = [
        (CLASSIFIERS[name].title, format_mean(scores[name]), gain.cell())
        for name, gain in paired_gains(records).items()
    ]
    return pd.DataFrame(rows, columns=["Method", "Accuracy in %", "Paired difference"])


def caption(records: pd.DataFrame) -> str:
    records = on_shared_seeds(records)
    first = records.iloc[0]
    unseen = "topics" if first["held_out"] == "topics" else "a corpus"
    return (
        f"{plural(records['task'].nunique(), 'test task')} of {first['classes']} classes, from "
        f"{unseen} that nothing was learned or tuned on: {basis(records['seed'].nunique())}."
    )


def summary(records: pd.DataFrame) -> str:
    """Each learned form against the best baseline. The better form is known only in hindsight."""
    (scores, baseline), gains = _scores(records), paired_gains(records)
    learned = [name for name in LEARNED_FORMS if name in scores]
    if not (baseline and learned):
        return f"The highest mean so far is {scores.mean().max():.1%}."
    parts = (f"the {name} g is {gains[name].against('it')}" for name in learned)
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
    parts = []
    for form in LEARNED_FORMS:
        middle, changes = _penalty_changes(records, form)
        if clauses := [f"{end:g} is {changes[end].against(f'{middle:g}')}" for end in changes]:
            parts.append(f"For the {form} g, {', and '.join(clauses)}.")
    return " ".join(parts)


def _penalty_changes(records: pd.DataFrame, form: str) -> tuple[float, dict[float, Interval]]:
    """A middle penalty, fixed in advance so that intervals hold, and the extremes against it."""
    records = on_shared_seeds(records)
    means = _by_seed(records[records["method"] == form], "penalty")
    scores = means.pivot(index="seed", columns="penalty", values="accuracy")
    if scores.shape[1] < 3:
        return 0, {}
    lowest, middle, highest = scores.columns[[0, scores.shape[1] // 2 - 1, -1]]
    return middle, {end: estimate(scores[end] - scores[middle]) for end in (lowest, highest)}


# A verdict is about the form of g that was chosen beforehand, and not about the better one.


def accuracy_verdict(records: pd.DataFrame, form: str) -> str:
    """Whether this g beats the best baseline, with the most training documents in the records."""
    most = records["train"].max()
    scores, baseline = _scores(records[records["train"] == most])
    if not (baseline and form in scores):
        return UNDECIDED
    verdicts = {
        1: ("Yes.", "beats"),
        0: (UNDECIDED, "cannot be told from"),
        -1: ("No.", "loses to"),
    }
    answer, relation = verdicts[estimate(scores[form] - scores[baseline]).sign]
    return (
        f"{answer} With {plural(most, 'document')} a class, the {form} g {relation} "
        f"{CLASSIFIERS[baseline].title}."
    )


def penalty_verdict(records: pd.DataFrame, form: str) -> str:
    """Whether either extreme of the penalty changes this g's accuracy."""
    changes = _penalty_changes(records, form)[1].values()
    if changes and all(each.low > -NEGLIGIBLE and each.high < NEGLIGIBLE for each in changes):
        return f"No. Neither extreme changes the {form} g's accuracy by as much as a point."
    effects = [
        f"a very {strength} one {'raises' if change.value > 0 else 'lowers'}"
        for strength, change in zip(("weak", "strong"), changes, strict=False)
        if not change.within_noise
    ]
    if not effects:
        return f"{UNDECIDED} Neither extreme changes the {form} g's accuracy beyond the noise."
    return f"Yes. {capitalized(' and '.join(effects))} the {form} g's accuracy."
