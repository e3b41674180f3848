"""One offline file with sliders for γ, μ, λ and the round, over runs computed beforehand.

It holds only means and sentences. Its script shows them, and computes no result of its own.
"""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import plotly.graph_objects as go

from htla.active.strategies import title_of
from htla.analysis.curves import Curves, carried_forward
from htla.datasets.metrics import METRICS
from htla.experiments.active_run import ActiveRun
from htla.experiments.variations import Variations, runs_of
from htla.reporting import html, round_text, warnings
from htla.reporting.charts import style
from htla.reporting.charts.accuracy import accuracy_spec
from htla.reporting.comparison_text import symbol
from htla.settings import ALL_SETTINGS, SimulatorConfig
from htla.wording import plural

MAX_ROUNDS = 60  # A longer run is thinned, which keeps the file small enough to mail.


def explorer_file(
    chosen: ActiveRun,
    varied: Variations,
    simulation: SimulatorConfig,
    metric: str | None = None,
    by_cost: bool = False,
) -> str:
    """The file for a finished run and its finished `variations`, with the axes of its chart."""
    planned = f"1 <= round <= {chosen.plan.rounds}"  # A saving takes random further.
    curves = {run: Curves(run.records().query(planned), metric=metric) for run in runs_of(varied)}
    last = max(curves[chosen].last_round, 1)
    rounds = np.unique(np.linspace(1, last, MAX_ROUNDS).round().astype(int)).tolist()
    drawn = {
        run: Curves(each.records[each.records["round"].isin(rounds)], metric=metric)
        for run, each in curves.items()
    }

    def chart(run: ActiveRun, **more: Any) -> Any:
        before = None if run is chosen else drawn[chosen]
        more |= {"before": before, "before_name": "Chosen setting", "by_cost": by_cost}
        spec = accuracy_spec(drawn[run], **more)
        return json.loads(style.for_file(go.Figure(spec)).to_json())

    def tick(name: str, value: float, run: ActiveRun) -> dict[str, Any]:
        is_auto = run is chosen and getattr(run.config, name) is None
        text = f"auto ({value:.3g})" if is_auto else np.format_float_positional(value, trim="-")
        change = "" if run is chosen else f"{symbol(name)} = {text}"
        return {
            "text": text,
            "traces": chart(run)["data"],
            "warnings": warnings.of_rounds(curves[run].records, run.plan.rounds),
            "rounds": list(_rounds(curves[run], curves[chosen], change, rounds, by_cost)),
        }

    sliders = [
        {
            "setting": ALL_SETTINGS[name],
            "ticks": [tick(name, value, run) for value, run in runs.items()],
            "start": list(runs.values()).index(chosen),
        }
        for name, runs in varied.items()
    ]
    return html.TEMPLATES.get_template("explorer.html").render(
        sliders=sliders,
        rounds=rounds,
        measure=METRICS[curves[chosen].metric],
        layout=chart(chosen, room_for=list(drawn.values()))["layout"],  # The axes hold still.
        seeds=plural(chosen.plan.seeds, "seed"),
        **html.about_run(chosen, simulation, "--explore=explore.html", metric, by_cost),
    )


def _rounds(
    curves: Curves, chosen: Curves, change: str, rounds: list[int], by_cost: bool
) -> Iterator[Any]:
    """These rounds' sentences and tables."""
    readings = round_text.readings(curves, rounds[-1])
    ends = carried_forward(round_text.ends_by_round(curves), rounds[-1])
    effects = round_text.change_summaries(chosen, curves, by_cost) if change else {}
    for round_ in rounds:
        answer, uncertainty, _ = readings.get(round_, ("There is no accuracy to show.", "", ""))
        effect = effects.get(round_)
        yield {
            "answer": answer,
            "uncertainty": uncertainty,
            "change": f"{change} against the chosen setting. {effect}" if effect else "",
            "rows": [
                [title_of(name), paid, str(accuracy), style.hover_text(accuracy)]
                for name, (paid, accuracy) in ends.get(round_, {}).items()
            ],
        }
