"""A run repeated with other values of γ, μ and λ, one parameter at a time."""

import math
from dataclasses import replace
from typing import Any

from htla.errors import InputError
from htla.experiments.active_run import ActiveRun
from htla.experiments.grids import gamma_ticks
from htla.settings import ALL_SETTINGS

# Few values, since each takes a whole run, and one with μ above 0 takes several times as long.
_GAMMA_MULTIPLES = 0.25, 0.7, 1.2, 1.5  # Of the chosen γ, at the nearest ticks of its slider.
_VALUES = {"mu": (0.0, 1e-4, 1e-3, 3e-3), "lam": (0.0, 0.1, 1.0, 10.0)}

Variations = dict[str, dict[float, ActiveRun]]  # By parameter, and by its value in rising order.


def variations(chosen: ActiveRun) -> Variations:
    """Each parameter's runs. The chosen run is among them, at the first seed's γ if automatic."""
    splits, plan, config = chosen.splits, chosen.plan, chosen.config
    if config.mmd_bound:
        raise InputError("A bound on the MMD² chooses λ itself, so λ cannot have a slider too.")
    spectrum = splits[plan.seed].featurized.spectrum
    gamma, ticks = config.gamma or float(spectrum[-1]), list(filter(None, gamma_ticks(spectrum)))

    def nearest_tick(multiple: float) -> float:
        return min(ticks, key=lambda tick: abs(math.log(tick / (multiple * gamma))))

    tried = {"gamma": list(map(nearest_tick, _GAMMA_MULTIPLES)), **_VALUES}
    own = {"gamma": gamma, "mu": config.mu, "lam": config.lam}

    def run(**changed: Any) -> ActiveRun:
        given = replace(config, **changed), chosen.lexicon, chosen.prices
        return ActiveRun(splits, chosen.strategies, plan, *given)

    return {
        name: {
            value: chosen if value == own[name] else run(**{name: value})
            for value in sorted({*values, own[name]})
            if ALL_SETTINGS[name].low <= value <= ALL_SETTINGS[name].high
        }
        for name, values in tried.items()
    }


def runs_of(varied: Variations) -> list[ActiveRun]:
    """Each run once, with the slow ones last."""
    runs = dict.fromkeys(run for by_value in varied.values() for run in by_value.values())
    return sorted(runs, key=lambda run: run.config.mu)
