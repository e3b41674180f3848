"""One spelling for words that differ only by keyboard. The tables are model-written."""

import unicodedata

import regex

# Invisible characters, and marks that writers of the same word may type or leave out.
_OPTIONAL = regex.compile(
    r"[\p{Default_Ignorable_Code_Point}"
    r"\u0640\u064b-\u0652\u0670"  # Arabic tatweel and vowel signs.
    r"\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7"  # Hebrew points.
    r"\u055b\u055c\u055e]"  # Armenian punctuation, which stands inside a word.
    r"|(?<=i)\u0307"  # What case folding leaves of the Turkish İ.
)
_DIGIT = regex.compile(r"(?V1)[\d--0-9]")
_LETTERS = {
    "Arabic": {"ي": "ی", "ى": "ی", "ك": "ک", "ہ": "ه", "ۀ": "ه", "أ": "ا", "إ": "ا"},
    "Bengali": {"ৎ": "ত্"},
    "Cyrillic": {"ё": "е"},
    "Latin": {"ș": "ş", "ț": "ţ", "\u0329": "\u0323", "ʼ": "'", "ʻ": "'"},
    "Malayalam": {"ൺ": "ണ്", "ൻ": "ന്", "ർ": "ര്", "ൽ": "ല്", "ൾ": "ള്", "ൿ": "ക്"},
}
_TRANSLATION = str.maketrans({a: b for script in _LETTERS.values() for a, b in script.items()})
# The same marks, typed in another order.
_SEQUENCES = {
    regex.compile("เเ"): "แ",
    regex.compile("ເເ"): "ແ",
    regex.compile("([\u0e4d\u0ecd])([\u0e48-\u0e4b\u0ec8-\u0ecb])"): r"\2\1",  # Thai and Lao am.
}
# Vietnamese keyboards put the tone of a final oa, oe or uy on either vowel.
_TONE = regex.compile(r"(?:[òóỏõọ][ae]|[ùúủũụ]y)\b")


def normalize(text: str) -> str:
    """The text in lower case, with one form of each letter and digit, and nothing invisible."""
    if text.isascii():
        return text.lower()
    text = _OPTIONAL.sub("", unicodedata.normalize("NFKC", text).casefold())
    text = _DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], 0)), text)
    for pattern, replacement in _SEQUENCES.items():
        text = pattern.sub(replacement, text)
    return unicodedata.normalize("NFC", _TONE.sub(_move_tone, text).translate(_TRANSLATION))


def _move_tone(vowels: regex.Match[str]) -> str:
    parts = unicodedata.normalize("NFD", vowels[0])
    return parts[0] + parts[2] + parts[1]
