"""SVM-SC: label the pairs by their source halves, and learn from their target halves."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from htla.datasets.classes import classes_in, indicators, labels_of
from htla.errors import InputError
from htla.features.languages import TextFeatures
from htla.models.featurized import texts_by_row
from htla.models.linear import widen
from htla.models.methods.interface import Hyperparameters, MethodInput, MethodResult
from htla.models.svm import word_svm_scores
from htla.models.thresholds import rough_labels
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
        options = {"C": setting["C"], "class_weight": class_weight}
        scores = word_svm_scores(pairs, labels, inputs.several, documents, **options)
        if inputs.several:  # The pairs may lack a class, and their shares are not the target's.
            own, every = (np.array(classes_in(each, True)) for each in (labels, inputs.labels))
            yield MethodResult(rough_labels(widen(scores, own, every), inputs.labels, True))
        else:
            yield MethodResult(rough_labels(scores, labels, False))


def fit_with_weighting(
    inputs: MethodInput, settings: Sequence[Hyperparameters]
) -> Iterator[MethodResult]:
    """SVM-SC with a learned term weighting in place of its target-language SVM.

    The weighting is learned in the source language, on tasks with one document for each pair.
    With several labels, each class stands against the rest.
    """
    pair_labels = _pair_labels(inputs)
    classes = np.array(classes_in(inputs.labels, inputs.several))
    for setting in settings:
        predict = partial(_predict_with_weighting, inputs, setting["form"])
        if not inputs.several:
            yield MethodResult(predict(inputs.labels, pair_labels))
            continue
        in_source, in_pairs = (
            indicators(each, classes, True).T.astype(str) for each in (inputs.labels, pair_labels)
        )
        in_source[:, inputs.labels == ""] = ""
        given = np.transpose(list(map(predict, in_source, in_pairs))) == "True"
        yield MethodResult(labels_of(given, classes, True))


def _predict_with_weighting(
    inputs: MethodInput, form: str, source_labels: Labels, pair_labels: Labels
) -> Labels:
    source, target = inputs.featurized.source, inputs.featurized.target
    assert isinstance(source, TextFeatures) and isinstance(target, TextFeatures)
    counts = target.occurrences(texts_by_row(inputs.translations))
    first_pair = counts.shape[0] - len(pair_labels)
    # The target documents' labels are unknown, so any training class stands in for them.
    labels = np.concatenate([np.full(first_pair, pair_labels[0]), pair_labels])
    task = FewShotTask.of(counts, labels, np.arange(first_pair, len(labels)), np.arange(first_pair))

    labelled = np.flatnonzero(source_labels != "")
    n_classes, source_counts = len(set(source_labels[labelled])), source.occurrences()
    if len(labelled) <= n_classes:
        raise InputError("A weighting cannot be learned from one document a class.")
    n_train = max(min(len(pair_labels), len(labelled) // 2), n_classes)
    tasks, rng = [], seeded_rng(inputs.seed, Stream.LEARNING_TASKS)
    for _ in range(LEARNING_TASKS):
        order = rng.permutation(labelled)
        firsts = np.unique(source_labels[order], return_index=True)[1]  # So every class trains.
        train, test = np.split(np.concatenate([order[firsts], np.delete(order, firsts)]), [n_train])
        tasks.append(FewShotTask.of(source_counts, source_labels, train, test[:TEST_DOCUMENTS]))
    return np.asarray(task.class_names[predict_with_weighting(learn(tasks, form), task)])


def _pair_labels(inputs: MethodInput) -> Labels:
    """Each pair's label, predicted from its source half where it has none."""
    pairs, (source, _) = inputs.matrix.pairs, inputs.matrix.halves()
    scores = word_svm_scores(source, inputs.labels, inputs.several, source)
    predicted = rough_labels(scores, inputs.labels, inputs.several)[pairs]
    return np.where(inputs.labels[pairs] == "", predicted, inputs.labels[pairs])
