"""DMMC, the refined model and the encoder, behind the same interface as the baselines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from htla.completion.solvers import complete
from htla.models.methods.interface import Hyperparameters, MethodInput, MethodResult
from htla.models.svm import LatentSVM
from htla.models.thresholds import rough_labels
from htla.models.training import Trainer
from htla.models.zero_shot import ZeroShot
from htla.settings import LearnerConfig


def fit(inputs: MethodInput, settings: Sequence[Hyperparameters]) -> Iterator[MethodResult]:
    """DMMC. A setting scales the user's γ and λ."""
    for setting in settings:
        gamma = setting["gamma_share"] * (inputs.config.gamma or inputs.featurized.auto_gamma)
        config = replace(inputs.config, gamma=gamma, lam=setting["lam_share"] * inputs.config.lam)
        completion = complete(inputs.matrix, config, inputs.seed, on_step=inputs.on_step)
        yield MethodResult(inputs.predict(completion.latent), completion.converged)


def fit_refined(inputs: MethodInput, settings: Sequence[Hyperparameters]) -> Iterator[MethodResult]:
    featurized, resolved = inputs.featurized, inputs.featurized.resolve(inputs.config)
    for setting in settings:
        config, predictions = LearnerConfig.on(resolved, **setting), None
        completion = complete(inputs.matrix, config, inputs.seed, on_step=inputs.on_step)
        if not completion.is_zero:
            svm = LatentSVM.fit(completion.latent, inputs.labels, inputs.several)
            predictions = Trainer(featurized, config, inputs.translations, svm).fit().labels()
        yield MethodResult(predictions, completion.converged)


def fit_encoder(inputs: MethodInput, settings: Sequence[Hyperparameters]) -> Iterator[MethodResult]:
    featurized = inputs.featurized
    scores = ZeroShot(featurized.teacher.classifier, featurized.task).classifier.target_scores
    for _ in settings:
        yield MethodResult(rough_labels(scores, inputs.labels, featurized.several))
