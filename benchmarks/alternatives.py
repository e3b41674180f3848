"""What translations cost against labels alone and against translating everything."""

from joblib import Parallel, delayed

from benchmarks import tasks
from benchmarks.report import table
from htla import datasets
from htla.analysis.alternatives import costing_of
from htla.analysis.costs import CostQuery
from htla.analysis.savings import RunResult
from htla.compute.splits import Splits
from htla.datasets.words import lexicons
from htla.experiments.active_run import ActiveRun
from htla.experiments.alternatives import alternatives
from htla.reporting import alternatives_text
from htla.settings import ExperimentConfig, LearnerConfig

PRICE, BUDGET = 0.1, 10  # A hundred words.


def measure(spec: str, seeds: range) -> list[str]:
    splits = Splits(datasets.load(spec), keep=len(seeds))
    plan, query = ExperimentConfig(10, 10, seeds[0], len(seeds)), CostQuery(PRICE, "word", "$")
    config, lexicon = LearnerConfig(pay="word"), lexicons.load(splits.corpus)
    others, cells = alternatives(splits, plan).run(), [f"`{spec}`"]
    for strategy, budget in {"mixed": BUDGET, "design": 10 * BUDGET}.items():
        records = ActiveRun(splits, [strategy], plan, config, lexicon).run()
        result = RunResult(records, plan.rounds, {})
        approaches = costing_of(result, others, query._replace(budget=budget)).approaches
        ours, translating, labelling = alternatives_text.table(approaches, query).to_numpy()
        cells += [f"{ours[2]} for {ours[1]}", labelling[1]]
    return [*cells, f"{translating[2]} for {translating[1]}"]


if __name__ == "__main__":
    specs, seeds = tasks.chosen(__doc__, tasks=(tasks.WORDS_DEVELOPMENT, tasks.WORDS_REPORT))
    rows = Parallel(-1)(delayed(measure)(spec, seeds) for spec in specs)
    header = ["Task", "mixed", "Labels to match", "design", "Labels to match", "Translating all"]
    table(f"At {alternatives_text.prices(CostQuery(PRICE, 'word', '$'))}", header, rows)
