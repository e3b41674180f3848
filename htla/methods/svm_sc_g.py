"""SVM-SC with a learned weighting of words in place of its target-language SVM.

The weighting is learned in the source language, on tasks with as many documents as there are pairs.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from htla.arrays import Stream, generator
from htla.errors import InputError
from htla.features.languages import Texts
from htla.groundwork import in_order
from htla.meta.classifiers import by_weighting
from htla.meta.learning import learn
from htla.meta.tasks import Task
from htla.methods.evidence import Evidence, Outcome, Setting
from htla.methods.svm_sc import pair_labels

TASKS, TEST_DOCUMENTS = 40, 20


def fit(evidence: Evidence, settings: Sequence[Setting]) -> Iterator[Outcome]:
    source, target = evidence.groundwork.source, evidence.groundwork.target
    assert isinstance(source, Texts) and isinstance(target, Texts)
    counts, given = target.terms(in_order(evidence.translations)).counts, pair_labels(evidence)
    first_pair, rng = counts.shape[0] - len(given), generator(evidence.seed, Stream.LEARNING_TASKS)
    # The target documents' labels are unknown, and a task only wants them to be among its own.
    labels = np.concatenate([np.full(first_pair, given[0]), given])
    task = Task.of(counts, labels, np.arange(first_pair, len(labels)), np.arange(first_pair))

    labelled = np.flatnonzero(evidence.labels != "")
    classes, tasks, known = len(set(evidence.labels[labelled])), [], source.terms().counts
    if len(labelled) <= classes:
        raise InputError("A weighting cannot be learned from one document a class.")
    size = min(max(len(given), classes), len(labelled) // 2)
    for _ in range(TASKS):
        order = rng.permutation(labelled)
        firsts = np.unique(evidence.labels[order], return_index=True)[1]  # So that none is missing.
        order = np.concatenate([order[firsts], np.delete(order, firsts)])
        train, rest = np.split(order, [max(size, classes)])
        tasks.append(Task.of(known, evidence.labels, train, rest[:TEST_DOCUMENTS]))
    for setting in settings:
        yield Outcome(task.names[by_weighting(learn(tasks, setting["form"]), task)])
