"""SVM-SC: label the pairs by their source halves, and learn from their target halves."""

from collections.abc import Iterator, Sequence

import numpy as np

from htla.errors import InputError
from htla.features.languages import TextFeatures
from htla.models.featurized import texts_by_row
from htla.models.methods.interface import Hyperparameters, MethodInput, MethodResult
from htla.models.svm import fit_word_svm
from htla.numerics import Labels, Stream, seeded_rng
from htla.weighting.classifiers import predict_with_weighting
from htla.weighting.learning import learn
from htla.weighting.tasks import FewShotTask

LEARNING_TASKS, TEST_DOCUMENTS = 40, 20


def fit(inputs: MethodInput, settings: Sequence[Hyperparameters]) -> Iterator[MethodResult]:
    labels, (_, target) = _pair_labels(inputs), inputs.matrix.halves()
    pairs, documents = target[inputs.matrix.pairs], target[inputs.matrix.source_rows :]
    for setting in settings:
        if len(set(labels)) == 1:
            yield MethodResult(np.full(documents.shape[0], labels[0]))
            continue
        class_weight = "balanced" if setting["balanced"] else None
        classifier = fit_word_svm(pairs, labels, C=setting["C"], class_weight=class_weight)
        yield MethodResult(classifier.predict(documents))


def fit_with_weighting(
    inputs: MethodInput, settings: Sequence[Hyperparameters]
) -> Iterator[MethodResult]:
    """SVM-SC with a learned term weighting in place of its target-language SVM.

    The weighting is learned in the source language, on tasks with one document for each pair.
    """
    source, target = inputs.featurized.source, inputs.featurized.target
    assert isinstance(source, TextFeatures) and isinstance(target, TextFeatures)
    counts = target.occurrences(texts_by_row(inputs.translations))
    pair_labels = _pair_labels(inputs)
    first_pair = counts.shape[0] - len(pair_labels)
    # The target documents' labels are unknown, so any training class stands in for them.
    labels = np.concatenate([np.full(first_pair, pair_labels[0]), pair_labels])
    task = FewShotTask.of(counts, labels, np.arange(first_pair, len(labels)), np.arange(first_pair))

    labelled = np.flatnonzero(inputs.labels != "")
    n_classes, source_counts = len(set(inputs.labels[labelled])), source.occurrences()
    if len(labelled) <= n_classes:
        raise InputError("A weighting cannot be learned from one document a class.")
    n_train = max(min(len(pair_labels), len(labelled) // 2), n_classes)
    tasks, rng = [], seeded_rng(inputs.seed, Stream.LEARNING_TASKS)
    for _ in range(LEARNING_TASKS):
        order = rng.permutation(labelled)
        firsts = np.unique(inputs.labels[order], return_index=True)[1]  # So every class trains.
        train, test = np.split(np.concatenate([order[firsts], np.delete(order, firsts)]), [n_train])
        tasks.append(FewShotTask.of(source_counts, inputs.labels, train, test[:TEST_DOCUMENTS]))
    for setting in settings:
        weighting = learn(tasks, setting["form"])
        yield MethodResult(task.class_names[predict_with_weighting(weighting, task)])


def _pair_labels(inputs: MethodInput) -> Labels:
    """Each pair's label, predicted from its source half where it has none."""
    pairs, (source, _) = inputs.matrix.pairs, inputs.matrix.halves()
    predicted = fit_word_svm(source, inputs.labels).predict(source[pairs])
    return np.where(inputs.labels[pairs] == "", predicted, inputs.labels[pairs])
