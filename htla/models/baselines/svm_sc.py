"""SVM-SC: label the pairs by their source halves, and learn from their target halves."""

from collections.abc import Iterator, Sequence

import numpy as np

from htla.errors import InputError
from htla.features.languages import TextFeatures
from htla.models.featurized import texts_by_row
from htla.models.interface import Hyperparameters, MethodInput, MethodResult, grid
from htla.models.svm import fit_word_svm
from htla.numerics import Labels, Stream, seeded_rng
from htla.term_weighting.classifiers import predict_with_weighting
from htla.term_weighting.learning import learn
from htla.term_weighting.tasks import FewShotTask

DEFAULT = {"C": 0.3, "balanced": True}
GRID = grid(C=(0.1, 0.3, 1, 3, 10), balanced=(True, False))

TASKS, TEST_DOCUMENTS = 40, 20


def pair_labels(inputs: MethodInput) -> Labels:
    pairs, (source, _) = inputs.matrix.pairs, inputs.matrix.halves()
    guessed = fit_word_svm(source, inputs.labels).predict(source[pairs])
    return np.where(inputs.labels[pairs] == "", guessed, inputs.labels[pairs])


def fit(inputs: MethodInput, settings: Sequence[Hyperparameters]) -> Iterator[MethodResult]:
    pairs, labels, (_, target) = (
        inputs.matrix.pairs,
        pair_labels(inputs),
        inputs.matrix.halves(),
    )
    documents = target[inputs.matrix.source_rows :]
    for setting in settings:
        if len(set(labels)) == 1:
            yield MethodResult(np.full(documents.shape[0], labels[0]))
            continue
        weights = "balanced" if setting["balanced"] else None
        classifier = fit_word_svm(target[pairs], labels, C=setting["C"], class_weight=weights)
        yield MethodResult(classifier.predict(documents))


# SVM-SC with a learned weighting of words in place of its target-language SVM.
#
# The weighting is learned in the source language, on tasks with one document for each pair.


def fit_with_weighting(
    inputs: MethodInput, settings: Sequence[Hyperparameters]
) -> Iterator[MethodResult]:
    source, target = inputs.featurized.source, inputs.featurized.target
    assert isinstance(source, TextFeatures) and isinstance(target, TextFeatures)
    counts, given = target.terms(texts_by_row(inputs.translations)).counts, pair_labels(inputs)
    first_pair, rng = counts.shape[0] - len(given), seeded_rng(inputs.seed, Stream.LEARNING_TASKS)
    # The target documents' labels are unknown, and a task only wants them to be among its own.
    labels = np.concatenate([np.full(first_pair, given[0]), given])
    task = FewShotTask.of(counts, labels, np.arange(first_pair, len(labels)), np.arange(first_pair))

    labelled = np.flatnonzero(inputs.labels != "")
    classes, tasks, known = len(set(inputs.labels[labelled])), [], source.terms().counts
    if len(labelled) <= classes:
        raise InputError("A weighting cannot be learned from one document a class.")
    size = min(max(len(given), classes), len(labelled) // 2)
    for _ in range(TASKS):
        order = rng.permutation(labelled)
        firsts = np.unique(inputs.labels[order], return_index=True)[1]  # So that none is missing.
        order = np.concatenate([order[firsts], np.delete(order, firsts)])
        train, rest = np.split(order, [max(size, classes)])
        tasks.append(FewShotTask.of(known, inputs.labels, train, rest[:TEST_DOCUMENTS]))
    for setting in settings:
        yield MethodResult(task.names[predict_with_weighting(learn(tasks, setting["form"]), task)])
