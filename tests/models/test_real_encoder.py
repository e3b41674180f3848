"""The real encoder, on sentences that a model wrote. Tests are offline, so it must be on disk."""

import os

import numpy as np
import pytest

from htla.active.learner import ActiveLearner
from htla.datasets.corpus import Row
from htla.datasets.task import make_task
from htla.features import embeddings
from htla.models.featurized import FeaturizedTask
from htla.settings import LearnerConfig

ENGLISH = {
    "food": ["She baked bread for dinner.", "The soup needs more salt.", "We ate rice and beans."],
    "health": ["The doctor set his leg.", "She has a high fever.", "The nurse gave him pills."],
    "sport": ["Our team won the match.", "He scored a late goal.", "She ran the fastest race."],
}
RUSSIAN = {
    "food": ["Мы приготовили курицу с картошкой.", "Этот сыр очень вкусный."],
    "health": ["Пациента отвезли в больницу.", "У него сильный кашель и грипп."],
    "sport": ["Футболисты выиграли чемпионат.", "Теннисист проиграл финал турнира."],
}
# No English sentence has these words, and their translations are made up.
WORDS = {
    "food": ("cheese", "жумбо"),
    "health": ("hospital", "кифлы"),
    "sport": ("football", "дрящ"),
}


def learner_for(targets):
    rows = [Row(text, text, "", label) for label, texts in ENGLISH.items() for text in texts]
    rows += [Row(text, "", text, label) for label, texts in targets.items() for text in texts]
    task, _, scorer = make_task(rows)
    return ActiveLearner(FeaturizedTask(task), LearnerConfig(encoder=True, gamma=0.1), 0), scorer


@pytest.mark.slow
def test_it_reads_a_language_that_it_knows_and_teaches_the_words_of_one_that_it_does_not():
    if not (embeddings.on_disk() or os.environ.get("CI")):
        pytest.skip("it needs the encoder extra, and the model on disk")
    learner, scorer = learner_for(RUSSIAN)
    assert scorer.accuracy(learner.predictions()) == 1
    long = "Это было вчера. " * 40 + RUSSIAN["sport"][0] * 40  # Its start fills the encoder.
    scores = learner.predictor().scores([*learner.featurized.task.targets, long])
    np.testing.assert_allclose(scores[:-1], learner.classifier().target_scores, atol=0.01)
    assert learner.classifier().labels(scores)[-1] == "sport"

    made_up = {label: [f"{word} на", f"ну {word}"] for label, (_, word) in WORDS.items()}
    learner, scorer = learner_for(made_up)
    assert scorer.accuracy(learner.predictions()) < 1
    assert scorer.accuracy(learner.receive(dict(WORDS.values())).predictions()) == 1
