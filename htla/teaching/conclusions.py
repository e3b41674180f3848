"""Each lesson's closing sentence and right answer, computed from its accuracies.

`scores` holds them, with a row for each seed and a column for each (line, x).
"""

import numpy as np
import pandas as pd

from htla.analysis.intervals import estimate, format_points
from htla.teaching.lesson import CHANCE, Conclusion


def _by_x(scores: pd.DataFrame) -> pd.DataFrame:
    """The scores of a lesson with one line. A zero completion has none, and counts as chance."""
    return scores.droplevel("line", axis=1).sort_index(axis=1).fillna(CHANCE)


def _direction(differences: pd.Series) -> int:
    """The answer's index: 0 for a rise, 1 for a change within the noise, and 2 for a fall."""
    return 1 - estimate(differences).sign


def no_pairs(scores: pd.DataFrame) -> Conclusion:
    by_pairs = _by_x(scores)
    most = by_pairs.columns[-1]
    none, many = by_pairs[0], by_pairs[most]
    share = (none.mean() - CHANCE) / (many.mean() - CHANCE)
    return Conclusion(
        int(np.digitize(share, [0.25, 0.75])),
        f"With no pairs it labels {none.mean():.1%} correctly, which is "
        f"{estimate(none - CHANCE).against('guessing')}. With {most:g} pairs it labels "
        f"{many.mean():.1%}.",
    )


def one_pair(scores: pd.DataFrame) -> Conclusion:
    by_pairs = _by_x(scores)
    early, late = (by_pairs[20] - by_pairs[0]) / 20, (by_pairs[200] - by_pairs[100]) / 100
    answer = _direction(early - late)
    return Conclusion(
        answer,
        f"Each of the first 20 pairs bought {100 * early.mean():z.2f} points on average, and each "
        f"pair after the hundredth bought {100 * late.mean():z.2f}. That difference is "
        f"{'within' if answer == 1 else 'beyond'} the noise. The very first pair was worth "
        f"{estimate(by_pairs[1] - by_pairs[0]).against('none')}.",
    )


def gamma(scores: pd.DataFrame) -> Conclusion:
    by_gamma = _by_x(scores)
    best, (lowest, *_, highest) = by_gamma.mean().idxmax(), by_gamma.columns
    ends = " and ".join(
        estimate(by_gamma[best] - by_gamma[end]).against(f"γ = {end:g}")
        for end in (lowest, highest)
        if end != best
    )
    return Conclusion(
        {lowest: 0, highest: 2}.get(best, 1),
        f"Accuracy is highest at γ = {best:g}, with {by_gamma[best].mean():.1%}. That is {ends}.",
    )


def mu(scores: pd.DataFrame) -> Conclusion:
    by_mu = _by_x(scores)
    _, lightest, *_, strongest = by_mu.columns
    light, strong = by_mu[lightest] - by_mu[0], by_mu[strongest] - by_mu[0]
    return Conclusion(
        _direction(strong),
        f"A strong push, μ = {strongest:g}, gives {estimate(strong).against('no push')}. "
        f"A light one, μ = {lightest:g}, gives {estimate(light).against('no push')}.",
    )


def lam(scores: pd.DataFrame) -> Conclusion:
    gains = (scores["λ = 1"] - scores["λ = 0"]).sort_index(axis=1)
    few, *_, many = gains.columns
    answer = _direction(gains[few] - gains[many])
    return Conclusion(
        answer,
        f"With {few:g} pairs, matching gives {estimate(gains[few]).against('no matching')}. "
        f"With {many:g} it gives {format_points(gains[many].mean())}. The difference between "
        f"those gains is {'within' if answer == 1 else 'beyond'} the noise.",
    )


def reordered_seeds(scores: pd.DataFrame) -> list[int]:
    """The seeds that put the columns in another order than their means do."""
    in_order = scores[scores.mean().sort_values().index]
    return list(scores.index[(in_order.diff(axis=1) < 0).any(axis=1)])


def active(scores: pd.DataFrame) -> Conclusion:
    most = scores.columns.get_level_values("x").max()
    last = scores.xs(most, axis=1, level="x")
    reordered = len(reordered_seeds(last))
    design, mmd = (
        estimate(last[f"Active ({name})"] - last["Random"]).against("Random")
        for name in ("ours", "paper")
    )
    return Conclusion(
        int(np.digitize(reordered, [1, 3])),
        f"At {most:g} pairs, the order differs on {reordered} of {len(last)} seeds. "
        f"Over them all, Active (ours) is {design}, and Active (paper) is {mmd}.",
    )


def failure(scores: pd.DataFrame) -> Conclusion:
    most = max(scores["Different words"].columns)
    different, shared = scores["Different words"][most], scores["Shared words"][most]
    return Conclusion(
        _direction(different - shared),
        f"With all {most:g} pairs, writers with different words reach {different.mean():.1%}. "
        f"That is {estimate(different - shared).against('writers who share their words')}.",
    )


def scanning(scores: pd.DataFrame) -> Conclusion:
    by_error_rate = _by_x(scores)
    clean, misread = by_error_rate[0], by_error_rate[10]
    lost = (clean - misread).mean() / (clean.mean() - CHANCE)
    return Conclusion(
        int(np.digitize(lost, [0.2, 0.8])),
        "With one letter in ten misread, accuracy is "
        f"{estimate(misread - clean).against('clean text')}. "
        f"That loses {max(lost, 0):.0%} of what the pairs had gained over guessing.",
    )


def transfer(scores: pd.DataFrame) -> Conclusion:
    few = scores.xs(20, axis=1, level="x")
    tasks, languages, alone = few["Across tasks"], few["Across languages"], few["Pairs alone"]
    return Conclusion(
        _direction(tasks - languages),
        "With 20 pairs, transfer across languages is "
        f"{estimate(languages - tasks).against('transfer across tasks')}, which is itself "
        f"{estimate(tasks - alone).against('the pairs alone')}.",
    )


def shares(scores: pd.DataFrame) -> Conclusion:
    most = scores.xs(scores.columns.get_level_values("x").max(), axis=1, level="x")
    off, on, labelled = most["λ = 0"], most["λ = 1"], most["λ = 1, with labels"]
    return Conclusion(
        _direction(on - off),
        f"At the most uneven shares, matching gives {estimate(on - off).against('no matching')}. "
        f"With the labels it reaches {labelled.mean():.1%}, which is "
        f"{estimate(labelled - on).against('matching alone')}.",
    )


def words(scores: pd.DataFrame) -> Conclusion:
    single, whole = (scores[line].sort_index(axis=1) for line in ("Single words", "Whole texts"))
    _, asked, *_, half, most = single.columns
    gain = single[asked] - whole[asked]
    return Conclusion(
        _direction(gain),
        f"For {asked:g} words, single ones give {estimate(gain).against('whole texts')}. Going "
        f"from {half:g} to {most:g} adds {format_points((single[most] - single[half]).mean())} "
        f"points with single words, and {format_points((whole[most] - whole[half]).mean())} with "
        "texts.",
    )
