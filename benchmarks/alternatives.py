"""What translations cost against labels alone and against translating everything."""

import htla
from benchmarks.support import tasks
from benchmarks.support.report import table
from benchmarks.support.scale import Scale, run
from htla import datasets
from htla.analysis.alternatives import Approaches
from htla.analysis.costs import CostQuery, Costs
from htla.analysis.curves import Curves
from htla.compute.splits import Splits
from htla.experiments.alternatives import alternatives
from htla.reporting import cost_text
from htla.settings import ExperimentConfig

PRICES, BUDGETS = CostQuery(0.1, "word", "$"), {"mixed": 10, "design": 100}


def measure(scale: Scale, spec: str) -> list[str]:
    seeds, cells = scale.seeds(), [tasks.name(spec)]
    plan = ExperimentConfig(seed=seeds[0], seeds=len(seeds))
    others = alternatives(Splits(datasets.load(spec)), plan).run()
    options = scale.options() | {"k": 10, "rounds": scale.size(10, 3), "pay": "word", "jobs": 1}
    for strategy, budget in scale.size(BUDGETS, {"mixed": 2, "design": 30}).items():
        lexicon = scale.lexicon if strategy == "mixed" else None
        curves = Curves(htla.run(spec, strategy=strategy, lexicon=lexicon, **options))
        approaches = Approaches(Costs(curves, PRICES._replace(budget=budget)), others)
        ours, translating, labelling = cost_text.approaches_table(approaches).to_numpy()
        cells += [f"{ours[2]} for {ours[1]}", labelling[1]]
    return [*cells, f"{translating[2]} for {translating[1]}"]


def costs(scale: Scale) -> None:
    specs = scale.tasks(tasks.WORDS_REPORT, tasks.WORDS_DEVELOPMENT)
    rows = scale.map(measure, ((spec,) for spec in specs))
    header = ["Task", "mixed", "Labels to match", "design", "Labels to match", "Translating all"]
    table(f"At {cost_text.prices(PRICES)}", header, rows)


if __name__ == "__main__":
    run(__doc__, costs)
