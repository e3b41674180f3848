"""What the pretrained encoder adds, as a predictor and as a teacher. It needs the extra."""

from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import patch

import pandas as pd
from sklearn.feature_extraction.text import HashingVectorizer

from benchmarks.support import tasks
from benchmarks.support.report import difference, percent, table
from benchmarks.support.scale import Scale, Targets, run
from benchmarks.support.trial import Trial
from htla.datasets.words import gatitos
from htla.features import embeddings
from htla.models.linear import NO_LABELS
from htla.models.zero_shot import ZeroShot

KNOWN = ("fra_Latn", "hin_Deva", "spa_Latn")  # The encoder was trained on these languages.
MODELS = {
    "No encoder": {},
    "No teacher": {"encoder": True, "without": "teacher"},
    "Teacher": {"encoder": True},
}
DICTIONARY = "Dictionary"


def stand_in() -> SimpleNamespace:
    """An encoder that needs no weights: hashed character n-grams."""
    hashing = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 3), n_features=64)
    return SimpleNamespace(encode=lambda texts, **_: hashing.transform(texts).toarray())


def measure(scale: Scale, spec: str, seed: int) -> dict[tuple[str, str], float]:
    """The accuracy by purchase and model, on the documents whose label was not bought."""
    fresh, count = Trial.of(spec, seed, with_words=True, name=scale.lexicon), scale.size(100, 10)
    nothing, words = fresh.learner, fresh.buy("words", count).learner
    whole = words if scale.tiny else nothing.receive(gatitos.entries(gatitos.PAIRS[spec]))
    purchases = {
        DICTIONARY: (whole, 0),
        "100 words": (words, 0),
        "100 pairs": (fresh.buy("design", rounds=scale.size(5, 1)).learner, 0),
        "Dictionary, 30 labels": (whole, scale.size(30, 5)),
        "Dictionary, 100 labels": (whole, count),
        "30 labels": (nothing, scale.size(30, 5)),
        "100 labels": (nothing, count),
    }
    record, paid, rest = {}, *fresh.scorer.reveal_sample(scale.size(120, 12), seed)
    for model, settings in MODELS.items():
        config, learners = fresh.using(**settings).learner.config, {}
        for name, (learner, labels) in purchases.items():
            if learner not in learners:  # Labels and models share the fits that they can.
                learner.completed()
                learners[learner] = learner.with_config(config)
                learners[learner].trainer()
            sample, scorer = fresh.scorer.reveal_sample(labels, seed)
            predictions = learners[learner].with_labels(NO_LABELS.added(sample)).predictions()
            record[name, model] = scorer.accuracy(predictions)
        record["Rest", model] = rest.accuracy(learners[whole].predictions())
    record["Rest", "Labels"] = rest.accuracy(fresh.with_sample(paid).predictions())
    zero_shot = ZeroShot(nothing.featurized.teacher.classifier, nothing.featurized.task)
    return record | {("Rest", "Zero-shot"): rest.accuracy(zero_shot.classifier.labels())}


def accuracy(scale: Scale) -> Targets:
    # One process, so that the encoder is loaded and each text embedded once.
    with scale.size(nullcontext(), patch.multiple(embeddings, load=stand_in, _cache={})):
        results = {
            tasks.name(spec): pd.DataFrame([measure(scale, spec, seed) for seed in scale.seeds()])
            for spec in scale.tasks(tasks.WORDS_REPORT, tasks.WORDS_DEVELOPMENT)
        }
    known = [each for name, each in results.items() if name.endswith(KNOWN)]
    unknown = [each for name, each in results.items() if not name.endswith(KNOWN)]
    # Languages share their documents, so a seed is the unit.
    results["Hardly known"] = mean = sum(unknown) / len(unknown)
    purchases = list(dict.fromkeys(name for name, _ in mean if name != "Rest"))

    def gain(scores: pd.DataFrame, bought: str, over: str = "No teacher") -> pd.Series:
        return scores[bought, "Teacher"] - scores[bought, over]

    rows = (
        [bought, name, *(percent(each[bought, m]) for m in MODELS), difference(gain(each, bought))]
        for bought in purchases
        for name, each in results.items()
    )
    table("Accuracy in %", ["Bought", "Task", *MODELS, "The teacher's gain"], rows)
    columns = "Zero-shot", "Labels", "Teacher"
    rows = (
        [
            name,
            *(percent(each["Rest", c]) for c in columns),
            difference(gain(each, "Rest", "Labels")),
        ]
        for name, each in results.items()
    )
    header = ["Task", "Encoder alone", "120 labels, no encoder", "Dictionary, teacher", "Its lead"]
    table("Accuracy in %, on the documents that 120 random labels leave", header, rows)

    def least_gain(groups: list[pd.DataFrame]) -> float:
        return min((gain(each, name).mean() for each in groups for name in purchases), default=0)

    return {
        "with a dictionary, the teacher adds 4 points": gain(mean, DICTIONARY).mean() >= 0.04,
        "with any purchase, it costs under half a point": least_gain([mean]) > -0.005,
        "and in each language that the encoder knows": least_gain(known) > -0.005,
    }


if __name__ == "__main__":
    run(__doc__, accuracy)
