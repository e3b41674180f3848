"""The two ways to label the target that need no pairs: translating all of it, or labelling some."""

from dataclasses import dataclass

import numpy as np

from htla.analysis.alternatives import LABELLING, TRANSLATING
from htla.completion.solution import StepCallback
from htla.compute.experiment import Experiment, Request
from htla.compute.job import Earlier, Job, JobResult, Record
from htla.compute.splits import Splits
from htla.datasets.metrics import measure
from htla.features.text import count_words, fold_text
from htla.models.featurized import FeaturizedTask
from htla.models.linear import NO_LABELS
from htla.models.source_classifier import SourceClassifier
from htla.models.thresholds import rough_labels
from htla.settings import ExperimentConfig, LearnerConfig

# As in curves, the corpus's own metric takes the place of accuracy.
FIELDS = ["alternative", "seed", "documents", "words", "accuracy"]
LABEL_COUNTS = 0, 5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 750, 1_000, 1_500, 2_000
MAX_LABELLED_SHARE = 2 / 3  # The other target documents are needed for the score.
FOLDS = 5


@dataclass(frozen=True)
class LabellingJob(Job):
    """The accuracy from ever more random target labels and no pairs, on the other documents.

    The model is the refined one, whichever the strategies use. It is the strongest that we have
    for labels alone, since it also learns from shared strings and the unlabelled documents.
    """

    seed: int

    def compute(self, splits: Splits, earlier: Earlier, on_step: StepCallback) -> JobResult:
        learner, _, scorer = splits.simulation(self.seed, LearnerConfig())
        learner.completed(on_step)
        records: list[Record] = []
        for count in (n for n in LABEL_COUNTS if n <= MAX_LABELLED_SHARE * scorer.n_labelled):
            labels, rest = scorer.reveal_sample(count, self.seed)
            predictions = learner.with_labels(NO_LABELS.added(labels)).predictions()
            accuracy = rest.metrics(predictions)[splits.corpus.content.metric]
            records.append({"documents": count, "accuracy": accuracy})
        return JobResult(records)


@dataclass(frozen=True)
class TranslatingJob(Job):
    """The target's words, and the source classifier's accuracy in its own language.

    A split has no translations of its target, so that accuracy stands in for the one on them.
    """

    seed: int

    def compute(self, splits: Splits, earlier: Earlier, on_step: StepCallback) -> JobResult:
        featurized = splits[self.seed].featurized
        targets = featurized.task.targets
        counts = {"documents": len(targets), "words": sum(map(count_words, targets))}
        accuracy = source_metrics(featurized)[splits.corpus.content.metric]
        return JobResult([{**counts, "accuracy": accuracy}])


def source_metrics(featurized: FeaturizedTask) -> dict[str, float]:
    """The source classifier's cross-validated scores. Copies of a text share their fold."""
    labels, several = featurized.labels, featurized.several
    labelled = np.flatnonzero(labels != "")
    texts = [fold_text(featurized.task.sources[row]) for row in labelled]
    folds = np.unique(texts, return_inverse=True)[1] % FOLDS
    predictions = np.full(len(labels), "", object)
    for fold in np.unique(folds):
        held_out, known = labelled[folds == fold], labels.copy()
        known[held_out] = ""
        if len(set(known) - {""}) > 1:
            fitted = SourceClassifier.fit(featurized.source, known, several)
            scores = fitted.scores[held_out] + fitted.one_hot.mean(axis=0)
            predictions[held_out] = rough_labels(scores, known, several)
    return measure(labels[labelled], predictions[labelled].astype(str), several)


def alternatives(splits: Splits, plan: ExperimentConfig) -> Experiment:
    """Both alternatives, on the splits and seeds of a run with this plan."""
    requests = [
        Request(job, {"alternative": name, "seed": seed}, (seed,))
        for seed in plan.seed_range
        for name, job in (
            (TRANSLATING, TranslatingJob(splits.split_seed(seed))),
            (LABELLING, LabellingJob(seed)),
        )
    ]
    return Experiment(splits, requests, FIELDS)
