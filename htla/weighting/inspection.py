"""Tables that compare a learned g with naive Bayes and TF-IDF."""

import numpy as np
import pandas as pd

from htla.weighting.classifiers import CLASSIFIERS
from htla.weighting.statistics import (
    ClassStatistics,
    WeightFunction,
    WordStatistics,
    naive_bayes,
    rocchio,
)
from htla.weighting.tasks import FewShotTask, TopicCorpus

OCCURRENCES = np.arange(7.0)
LEARNED_TITLE = "Learned g"


def weight_functions(learned: WeightFunction, task: FewShotTask) -> dict[str, WeightFunction]:
    return {
        LEARNED_TITLE: learned,
        CLASSIFIERS["naive-bayes"].title: naive_bayes(1, len(task.columns)),
        CLASSIFIERS["rocchio"].title: rocchio,
    }


def weight_curves(learned: WeightFunction, task: FewShotTask) -> pd.DataFrame:
    """The weight of a word that one of a class's documents has, over that of one it lacks."""
    statistics = ClassStatistics.of(task.train, task.y_train)
    words, documents = statistics.class_length.mean(), statistics.class_documents.mean()
    total = statistics.class_documents.sum()
    class_frequency, frames = np.sign(OCCURRENCES), []
    for elsewhere in dict.fromkeys([0, 1, round((total - documents) / 2)]):
        document_frequency = np.maximum(class_frequency + elsewhere, 1)
        sizes = np.array(words), np.array(documents), total, document_frequency, words / documents
        present = WordStatistics(OCCURRENCES, class_frequency, *sizes)
        absent = WordStatistics(0 * OCCURRENCES, 0 * OCCURRENCES, *sizes)
        for title, g in weight_functions(learned, task).items():
            line = {"function": title, "elsewhere": elsewhere, "occurrences": OCCURRENCES}
            frames.append(pd.DataFrame(line | {"weight": g(present) - g(absent)}))
    return pd.concat(frames, ignore_index=True)


def weighted_words(
    learned: WeightFunction, topics: TopicCorpus, task: FewShotTask, class_: int
) -> pd.DataFrame:
    """One class's words. A weight is the margin over the other classes, scaled to at most 1."""
    statistics = ClassStatistics.of(task.train, task.y_train)
    u = statistics.for_columns(slice(None))
    table = {
        "Word": [topics.terms[column].replace(" ", "_") for column in task.columns],
        "In this class": u.occurrences[class_],
        "Other documents": u.document_frequency[0] - u.class_frequency[class_],
    }
    for title, g in weight_functions(learned, task).items():
        weights = statistics.weights(g)
        margin = weights[class_] - np.delete(weights, class_, axis=0).mean(axis=0)
        table[title] = margin / max(abs(margin).max(), 1e-12)
    class_words = pd.DataFrame(table)[u.occurrences[class_] > 0]
    return class_words.sort_values("In this class", ascending=False, kind="stable")
