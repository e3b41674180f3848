"""A learned g beside the two classic formulas, in forms that can be looked at."""

import numpy as np
import pandas as pd

from htla.term_weighting.statistics import (
    ClassStatistics,
    WeightFunction,
    WordStatistics,
    naive_bayes,
    rocchio,
)
from htla.term_weighting.tasks import FewShotTask, TopicCorpus

OCCURRENCES = np.arange(7.0)
LEARNED_TITLE = "Learned g"


def functions(learned: WeightFunction, task: FewShotTask) -> dict[str, WeightFunction]:
    return {
        LEARNED_TITLE: learned,
        "Naive Bayes": naive_bayes(1, len(task.columns)),
        "TF-IDF": rocchio,
    }


def curves(learned: WeightFunction, task: FewShotTask) -> pd.DataFrame:
    """The weight of a word that one of a class's documents has, over that of one it lacks."""
    found = ClassStatistics.of(task.train, task.train_classes)
    words, documents, total = found.words.mean(), found.documents.mean(), found.documents.sum()
    containing, frames = np.sign(OCCURRENCES), []
    for elsewhere in dict.fromkeys([0, 1, round((total - documents) / 2)]):
        document_frequency = np.maximum(containing + elsewhere, 1)
        sizes = np.array(words), np.array(documents), total, document_frequency, words / documents
        for title, g in functions(learned, task).items():
            gain = g(WordStatistics(OCCURRENCES, containing, *sizes)) - g(
                WordStatistics(0 * document_frequency, 0 * document_frequency, *sizes)
            )
            line = {"function": title, "elsewhere": elsewhere, "occurrences": OCCURRENCES}
            frames.append(pd.DataFrame(line | {"weight": gain}))
    return pd.concat(frames, ignore_index=True)


def weighted_words(
    learned: WeightFunction, topics: TopicCorpus, task: FewShotTask, class_: int
) -> pd.DataFrame:
    """One class's words. A weight is its lead over the other classes', with the largest at 1."""
    found = ClassStatistics.of(task.train, task.train_classes)
    u = found.at(slice(None))
    table = {
        "Word": [topics.terms[column].replace(" ", "_") for column in task.columns],
        "In this class": u.occurrences[class_],
        "Other documents": u.document_frequency[0] - u.containing[class_],
    }
    for title, g in functions(learned, task).items():
        weights = found.weights(g)
        lead = weights[class_] - np.delete(weights, class_, axis=0).mean(axis=0)
        table[title] = lead / max(abs(lead).max(), 1e-12)
    shown = pd.DataFrame(table)[u.occurrences[class_] > 0]
    return shown.sort_values("In this class", ascending=False, kind="stable")
