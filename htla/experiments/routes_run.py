"""The routes that money can take: four strategies in growing batches, and two single points."""

from dataclasses import dataclass, replace

import numpy as np

from htla.active.strategies import BASELINE, LABELS
from htla.analysis.routes import DICTIONARY, ROUTES, START, TRANSLATING, WORDS_FIRST
from htla.completion.solution import StepCallback
from htla.compute.experiment import Experiment, Request
from htla.compute.job import Earlier, Job, JobResult
from htla.compute.splits import Splits
from htla.datasets.metrics import measure
from htla.datasets.words.lexicons import Lexicon
from htla.experiments.active_run import FIELDS, ActiveRunJob
from htla.features.text import count_words, fold_text
from htla.models.featurized import FeaturizedTask
from htla.models.source_classifier import SourceClassifier
from htla.models.thresholds import rough_labels
from htla.settings import PROJECT_SETTINGS, LearnerConfig
from htla.settings.prices import Prices

# What a route has bought after each round. They grow, since each further point costs more.
TOTALS = 0, 2, 5, 10, 20, 40, 70, 100, 150, 250, 400, 650, 1_000, 1_500, 2_000
MAX_TRANSLATIONS = 400  # Choosing more takes seconds, where a label takes none.
FOLDS = 5


class RoutesRun(Experiment):
    """Every route on the same seeds, scored on the same documents, with a project's model.

    Its jobs know a price only where picks depend on it, so `Routes` puts the money to its records.
    """

    def __init__(
        self,
        splits: Splits,
        seeds: range,
        config: LearnerConfig,
        lexicon: Lexicon | None,  # With none, no route buys words.
        prices: Prices,
    ) -> None:
        config, _ = splits.priced(config, prices)
        kept = {*PROJECT_SETTINGS, "labels"} - {"model", "pay", "term_price"}
        plain = LearnerConfig(**{name: getattr(config, name) for name in kept})
        configs = {
            WORDS_FIRST: replace(plain, term_price=config.term_price),
            "design": replace(plain, pay=prices.per),
        }
        self.lexicon, self.config, requests = lexicon, plain, list[Request]()
        for seed in seeds:
            start = ActiveRunJob(BASELINE, seed, 0, 1, plain, sells_labels=True)
            marks = {
                START: start,
                TRANSLATING: TranslatingJob(splits.split_seed(seed), plain.encoder),
            }
            if lexicon and lexicon.free:
                marks[DICTIONARY] = DictionaryJob(seed, plain, lexicon)
            for name, job in marks.items():
                requests.append(Request(job, {"strategy": name, "seed": seed, "round": 0}, (seed,)))
            for name in (each for each in ROUTES if lexicon or each != WORDS_FIRST):
                words = lexicon if name == WORDS_FIRST else None
                last = len(TOTALS) - 1 if name == LABELS else TOTALS.index(MAX_TRANSLATIONS)
                first = RouteJob(name, seed, 0, 0, configs.get(name, plain), words, True)
                tags = {"lexicon": words and words.name}
                requests += [Request(first.at(n), tags, (seed, n)) for n in range(1, last + 1)]
        super().__init__(splits, requests, FIELDS)


@dataclass(frozen=True)
class RouteJob(ActiveRunJob):
    """A round that brings a strategy's purchases to the next of `TOTALS`."""

    def at(self, round_: int) -> "RouteJob":
        return replace(self, round=round_, k=TOTALS[round_] - TOTALS[round_ - 1])

    @property
    def previous(self) -> "RouteJob | None":
        return self.at(self.round - 1) if self.round > 1 else None


@dataclass(frozen=True)
class DictionaryJob(Job):
    """The score with a whole free dictionary as the glossary, as a project takes it."""

    seed: int
    config: LearnerConfig
    lexicon: Lexicon

    def compute(self, splits: Splits, earlier: Earlier, on_step: StepCallback) -> JobResult:
        learner, _, scorer = splits.simulation(self.seed, self.config, sells_labels=True)
        summary = (learner := learner.receive(self.lexicon.free)).completed(on_step).summary
        bought = {"pairs": 0, "words": 0, "terms": 0, "labels": self.config.labels}
        return JobResult([bought | summary._asdict() | scorer.metrics(learner.predictions())])


@dataclass(frozen=True)
class TranslatingJob(Job):
    """The target's size, and the source classifier's score in its own language.

    A split has no translations of its target, so that score stands in for the one on them.
    """

    seed: int
    encoder: bool

    def compute(self, splits: Splits, earlier: Earlier, on_step: StepCallback) -> JobResult:
        featurized = splits[self.seed].featurized
        targets = featurized.task.targets
        counts = {"pairs": len(targets), "words": sum(map(count_words, targets))}
        metrics = encoder_metrics(featurized) if self.encoder else source_metrics(featurized)
        return JobResult([counts | {"terms": 0, "labels": 0} | metrics])


def encoder_metrics(featurized: FeaturizedTask) -> dict[str, float]:
    """The encoder's scores on the source, each document left out in turn."""
    encoder, labels, several = featurized.teacher.classifier, featurized.labels, featurized.several
    predictions = rough_labels(encoder.left_out + encoder.priors, labels, several)
    return measure(labels[labels != ""], predictions, several)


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
