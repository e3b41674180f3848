"""DMMC, behind the same interface as the baselines. A setting scales the user's γ and λ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from htla.active.learner import ActiveLearner
from htla.completion.solvers import complete
from htla.config import LearnerConfig
from htla.models.encoder import ZeroShotClassifier
from htla.models.interface import Hyperparameters, MethodInput, MethodResult, grid
from htla.models.svm import LatentSVM

DEFAULT = {"gamma_share": 1, "lam_share": 1}
GRID = grid(gamma_share=(0.7, 0.85, 1, 1.15), lam_share=(1, 0))


def fit(inputs: MethodInput, settings: Sequence[Hyperparameters]) -> Iterator[MethodResult]:
    given = inputs.parameters
    for setting in settings:
        gamma = setting["gamma_share"] * (given.gamma or inputs.featurized.auto_gamma)
        parameters = replace(given, gamma=gamma, lam=setting["lam_share"] * given.lam)
        found = complete(inputs.matrix, parameters, inputs.seed, on_step=inputs.on_step)
        model = None if found.is_zero else LatentSVM.fit(found.latent, inputs.labels)
        yield MethodResult(model.predict_targets() if model else None, found.converged)


def fit_refined(inputs: MethodInput, settings: Sequence[Hyperparameters]) -> Iterator[MethodResult]:
    for setting in settings:
        config = LearnerConfig.on(inputs.parameters, **setting)
        learner = ActiveLearner(inputs.featurized, config, inputs.seed)
        learner = learner.refit(inputs.translations, inputs.on_step)
        predictor = learner.predictor()
        yield MethodResult(
            predictor.labels() if predictor else None, bool(learner.fit and learner.fit.converged)
        )


def fit_encoder(inputs: MethodInput, settings: Sequence[Hyperparameters]) -> Iterator[MethodResult]:
    task = inputs.featurized.task
    opinion = ZeroShotClassifier.of(task)
    for _ in settings:
        yield MethodResult(opinion.classes[opinion.scores(task.targets).argmax(axis=1)])
