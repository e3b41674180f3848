"""What translations cost against labels alone and against translating everything."""

from benchmarks.support import tasks
from benchmarks.support.report import table
from benchmarks.support.scale import Scale, run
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

PRICE, BUDGETS = 0.1, {"mixed": 10, "design": 100}


def measure(scale: Scale, spec: str) -> list[str]:
    seeds = scale.seeds()
    splits = Splits(datasets.load(spec), keep=len(seeds))
    plan, query = (
        ExperimentConfig(10, scale.size(10, 3), seeds[0], len(seeds)),
        CostQuery(PRICE, "word", "$"),
    )
    config, lexicon = LearnerConfig(pay="word"), lexicons.load(splits.corpus)
    others, cells = alternatives(splits, plan).run(), [tasks.name(spec)]
    for strategy, budget in scale.size(BUDGETS, {"mixed": 2, "design": 30}).items():
        records = ActiveRun(splits, [strategy], plan, config, lexicon).run()
        result = RunResult(records, plan.rounds, {})
        approaches = costing_of(result, others, query._replace(budget=budget)).approaches
        ours, translating, labelling = alternatives_text.table(approaches, query).to_numpy()
        cells += [f"{ours[2]} for {ours[1]}", labelling[1]]
    return [*cells, f"{translating[2]} for {translating[1]}"]


def costs(scale: Scale) -> None:
    specs = scale.tasks(tasks.WORDS_REPORT, tasks.WORDS_DEVELOPMENT)
    rows = scale.map(measure, ((spec,) for spec in specs))
    header = ["Task", "mixed", "Labels to match", "design", "Labels to match", "Translating all"]
    table(f"At {alternatives_text.prices(CostQuery(PRICE, 'word', '$'))}", header, rows)


if __name__ == "__main__":
    run(__doc__, costs)
