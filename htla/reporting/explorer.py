"""One offline file with sliders for γ, μ, λ and the round, over runs computed beforehand.

It holds only means and sentences. Its script shows them, and computes no result of its own.
"""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from htla.active.strategies import title_of
from htla.analysis.intervals import carried_forward, is_by_cost, learning_curves
from htla.analysis.savings import RunResult
from htla.experiments.active_run import ActiveRun
from htla.experiments.variations import Variations
from htla.reporting import html, round_text, warnings
from htla.reporting.charts import style
from htla.reporting.charts.accuracy import accuracy_chart
from htla.reporting.comparison_text import symbol
from htla.settings import ALL_OPTIONS, SimulatorConfig
from htla.wording import plural

MAX_ROUNDS = 60  # A longer run is thinned, which keeps the file small enough to mail.


def explorer_file(chosen: ActiveRun, varied: Variations, simulation: SimulatorConfig) -> str:
    """The file for a finished run and its finished `variations`."""
    records, corpus = _planned(chosen), chosen.splits.corpus
    last = max(records["round"], default=1)
    rounds = np.unique(np.linspace(1, last, MAX_ROUNDS).round().astype(int)).tolist()

    def chart(curves: pd.DataFrame, before: pd.DataFrame | None = None) -> dict[str, Any]:
        figure = accuracy_chart(
            curves,
            budget=max(records["pairs"], default=1),
            references={},
            before=before,
            before_name="Chosen setting",
            simulated=corpus.simulated,
            aligned=warnings.is_aligned(records),
            by_cost=is_by_cost(records),
        )
        return _as_json(figure)

    sliders, all_curves = [], [_curves(records, rounds)]
    for name, runs in varied.items():
        ticks = []
        for value, run in runs.items():
            is_auto = run is chosen and getattr(run.config, name) is None
            text = f"auto ({value:.3g})" if is_auto else np.format_float_positional(value, trim="-")
            own, change = _planned(run), "" if run is chosen else f"{symbol(name)} = {text}"
            all_curves.append(curves := _curves(own, rounds))
            ticks.append(
                {
                    "text": text,
                    "traces": chart(curves, all_curves[0] if change else None)["data"],
                    "warnings": warnings.of_rounds(own, run.plan.rounds),
                    "rounds": list(_rounds(own, records, change, rounds)),
                }
            )
        start = list(runs.values()).index(chosen)
        sliders.append({"option": ALL_OPTIONS[name], "ticks": ticks, "start": start})
    return html.TEMPLATES.get_template("explorer.html").render(
        sliders=sliders,
        rounds=rounds,
        layout=chart(pd.concat(all_curves, ignore_index=True))["layout"],  # The axes hold still.
        seeds=plural(chosen.plan.seeds, "seed"),
        **html.about_run(chosen, simulation, "--explore=explore.html"),
    )


def _planned(run: ActiveRun) -> pd.DataFrame:
    """A run's records, without the further rounds that a saving took."""
    return RunResult(run.records(), run.plan.rounds, {}).records


def _curves(records: pd.DataFrame, rounds: list[int]) -> pd.DataFrame:
    curves = learning_curves(records)
    return curves[curves["round"].isin(rounds)].round(5)


def _as_json(figure: go.Figure) -> dict[str, Any]:
    return dict(json.loads(style.for_file(figure).to_json()))


def _rounds(
    records: pd.DataFrame, chosen: pd.DataFrame, change: str, rounds: list[int]
) -> Iterator[dict[str, Any]]:
    """These rounds' sentences and tables."""
    curves = learning_curves(records)
    readings = carried_forward(round_text.readings(records, curves), rounds[-1])
    effects = round_text.change_summaries(chosen, records) if change else {}
    x, noun = ("cost", "word") if is_by_cost(records) else ("pairs", "translation")
    for round_ in rounds:
        ends = curves[curves["round"] <= round_].groupby("strategy", sort=False).last()
        answer, uncertainty, _ = readings.get(round_, ("There is no accuracy to show.", "", ""))
        effect = effects.get(round_)
        yield {
            "answer": answer,
            "uncertainty": uncertainty,
            "change": f"{change} against the chosen setting. {effect}" if effect else "",
            "rows": [
                [title_of(name), plural(paid, noun), f"{accuracy:.1%}", interval]
                for name, paid, accuracy, interval in zip(
                    ends.index, ends[x], ends["accuracy"], style.interval_texts(ends), strict=True
                )
            ],
        }
