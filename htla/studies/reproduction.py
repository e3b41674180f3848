"""The three experiments of Zhou et al. (2016), on one of its tasks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from htla import corpora
from htla.errors import InputError
from htla.methods import METHODS, OURS
from htla.selection import STRATEGIES
from htla.settings import Learner, Parameters, Plan, Tuning
from htla.studies import axes, published
from htla.studies.batch import Batch
from htla.studies.comparison import comparison
from htla.studies.runs import active_rounds
from htla.studies.splits import Splits
from htla.studies.sweep import sweep

EXPERIMENTS = "methods", "active", "parameters"
FEW_PAIRS = 50, 100, 400, 1_600
K, MOST_ROUNDS = 100, 10


class Part(NamedTuple):
    name: str  # Also that of the file for its records.
    batch: Batch


def tasks_on_disk() -> list[str]:
    found = [spec for spec in published.TASKS if corpora.find(spec)[1].on_disk()]
    if not found:
        raise InputError(
            "Neither Webis-CLS-10 nor Reuters is on disk. Point HTLA_DATA at a copy, "
            "or name a task to download, as in --data cls:books-de."
        )
    return found


def parts(
    splits: Splits, experiments: Sequence[str], tasks: Sequence[str], plan: Plan, tuning: Tuning
) -> Iterator[Part]:
    """With our default parameters, since the paper's γ = 10 can erase rows of unit length."""
    groundwork, usual = splits[plan.seed].groundwork, Parameters()
    pool = len(groundwork.task.pool)
    if "methods" in experiments:
        yield Part("methods", comparison(splits, list(METHODS), [None], plan, usual, tuning))
        budgets = [*(count for count in FEW_PAIRS if count < pool), None]
        yield Part("few-pairs", comparison(splits, ["tsl", OURS], budgets, plan, usual, tuning))

    if "active" in experiments:
        # With the whole pool bought, the strategies could not differ.
        rounds = min(max((pool - 1) // K, 1), MOST_ROUNDS)
        batches = Plan(K, rounds, plan.seed, plan.seeds)
        yield Part("active", active_rounds(splits, list(STRATEGIES), batches, Learner.paper(usual)))
        rbf = Learner.paper(Parameters(kernel="rbf"))
        yield Part("active-rbf", active_rounds(splits, ["mmd"], batches, rbf))

    # The paper varies its parameters on the reviews only. Reuters stands in if they are missing.
    reviews = [spec for spec in tasks if spec.startswith("cls:")]
    if "parameters" in experiments and splits.corpus.spec in (reviews or tasks):
        for param, ours in {"gamma": "auto", "mu": usual.mu, "lam": usual.lam}.items():
            values = [*axes.axis(param, axes.PAPER, groundwork).values, ours]
            varied = axes.axis(param, ",".join(map(str, values)), groundwork)
            yield Part(param, sweep(splits, [varied], None, plan, usual))
