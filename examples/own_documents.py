"""Your own documents, with a function that translates. The texts here are model-written."""

import htla

english = {
    "The food was good and the staff were friendly.": "happy",
    "A good hotel with a clean room.": "happy",
    "Friendly staff and a clean pool.": "happy",
    "The food was bad and the staff were rude.": "unhappy",
    "A bad hotel with a dirty room.": "unhappy",
    "Rude staff and a dirty pool.": "unhappy",
}
german = [
    "Das Zimmer war sauber und gut.",
    "Das Personal war nett, das Essen gut.",
    "Das Zimmer war schmutzig und schlecht.",
    "Das Personal war grob, das Essen schlecht.",
]
GERMAN = {
    "good": "gut", "bad": "schlecht", "clean": "sauber", "dirty": "schmutzig",
    "friendly": ["freundlich", "nett"], "rude": ["unhöflich", "grob"],
}  # fmt: skip


def translate(word, example):
    """Ask your translator or your service here. Give one translation, several, or None."""
    print(f"{word}, as in: {example}")
    return GERMAN.get(word)


model = htla.CrossLanguageClassifier(strategy="words")
model.fit(list(english), list(english.values()), target=german)
for _ in range(2):
    # With "mixed", some items are rows of the source documents, to be translated whole.
    model.receive({word: translate(word, model.example(word)) for word in model.propose(k=3)})

for text, label in zip(german, model.predict(german), strict=True):
    print(f"{label}: {text}")
