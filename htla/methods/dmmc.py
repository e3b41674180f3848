"""DMMC, behind the same interface as the baselines. A setting scales the user's γ and λ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from htla.completion.solvers import complete
from htla.methods.evidence import Evidence, Outcome, Setting, grid
from htla.model import Model

DEFAULT = {"gamma_share": 1, "lam_share": 1}
GRID = grid(gamma_share=(0.7, 0.85, 1, 1.15), lam_share=(1, 0))


def fit(evidence: Evidence, settings: Sequence[Setting]) -> Iterator[Outcome]:
    given = evidence.parameters
    for setting in settings:
        gamma = setting["gamma_share"] * (given.gamma or evidence.groundwork.auto_gamma)
        parameters = replace(given, gamma=gamma, lam=setting["lam_share"] * given.lam)
        found = complete(evidence.matrix, parameters, evidence.seed, on_step=evidence.on_step)
        model = None if found.is_zero else Model.fit(found.latent, evidence.labels)
        yield Outcome(model.predict_targets() if model else None, found.converged)
