"""The word order and inflection of each simulated language.

The lexicon is model-written. A Dutch or German noun is stored with its article, a Turkish
thing as `subject/object`, and a Turkish place in the locative.
"""

from collections.abc import Callable, Mapping

from htla.datasets.simulator.generator import Document

# A sentence's words by kind. It is `thing, quality` or `person, verb, thing`, and the latter
# may add a `place` and a `time`.
Sentence = Mapping[str, str]


def _english(words: Sentence) -> list[str]:
    if "quality" in words:
        return ["the", words["thing"], "is", words["quality"]]
    place = f"in the {words['place']}" if "place" in words else ""
    subject, object_ = f"the {words['person']}", f"the {words['thing']}"
    return [words.get("time", ""), subject, words["verb"], object_, place]


def _verb_second(words: Sentence) -> list[str]:
    if "time" in words:
        return [words["time"], words["verb"], words["person"]]
    return [words["person"], words["verb"]]


def _dutch(words: Sentence) -> list[str]:
    if "quality" in words:
        return [words["thing"], "is", words["quality"]]
    place = f"in {words['place']}" if "place" in words else ""
    return [*_verb_second(words), words["thing"], place]


def _german(words: Sentence) -> list[str]:
    if "quality" in words:
        return [words["thing"], "ist", words["quality"]]
    article, _, noun = words.get("place", "").partition(" ")
    place = noun and f"{'in der' if article == 'die' else 'im'} {noun}"
    return [*_verb_second(words), words["thing"].replace("der ", "den "), place]


def _turkish(words: Sentence) -> list[str]:
    subject, object_ = words["thing"].split("/")
    if "quality" in words:
        return [subject, words["quality"]]
    return [words.get("time", ""), words["person"], words.get("place", ""), object_, words["verb"]]


def _chinese(words: Sentence) -> list[str]:
    if "quality" in words:
        return [words["thing"], "很", words["quality"]]
    place = f"在{words['place']}" if "place" in words else ""
    return [words.get("time", ""), words["person"], place, words["verb"], words["thing"]]


_GRAMMARS: dict[str, Callable[[Sentence], list[str]]] = {
    "en": _english,
    "nl": _dutch,
    "de": _german,
    "tr": _turkish,
    "zh": _chinese,
}


def render(document: Document, language: str) -> str:
    """The document's text in this language."""
    sentences = [{c["kind"]: c[language] for c in concepts} for concepts in document]
    phrases = [filter(None, _GRAMMARS[language](words)) for words in sentences]
    if language == "zh":
        return "".join("".join(parts) + "。" for parts in phrases)
    texts = [" ".join(parts) for parts in phrases]
    dotted = {"i": "İ"} if language == "tr" else {}
    return " ".join(f"{dotted.get(text[0], text[0].upper())}{text[1:]}." for text in texts)
