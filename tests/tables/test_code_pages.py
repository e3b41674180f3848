"""A file in a code page is read to look like the project's texts. These are model-written."""

import pytest

from htla import InputError
from htla.tables import File, Schema, read
from htla.tables.writing import table_text

ENGLISH = "We don’t drink the “clean” water – not for £5."
# The code page, a document, and the translations.
LANGUAGES = [
    ("cp1251", "В деревне нет воды и хлеба", "вода врач"),
    ("koi8-r", "В деревне нет воды и хлеба, а врач давно уехал", "вода врач хлеб деревня"),
    ("cp1253", "Το χωριό δεν έχει νερό", "νερό γιατρός"),
    ("cp1256", "لا يوجد ماء في القرية", "ماء طبيب"),
    ("cp1255", "אין מים בכפר", "מים רופא"),
    ("cp874", "หมู่บ้านไม่มีน้ำ", "น้ำ หมอ"),
    ("gbk", "村里没有水，也没有医生", "水 医生"),
    ("cp950", "村裡沒有水，也沒有醫生", "水 醫生"),
    ("cp932", "村には水も医者もありません", "水 医者"),
    ("cp949", "마을에 물과 의사가 없습니다", "물 의사"),
    ("cp1250", "We wsi zabrakło wody i mąki", "mąka głód"),
    ("cp1250", "Ve vesnici není lékař ani čistá voda", "lékař čistý"),
    ("cp1254", "Köyde sağlık ocağı ve çeşme yok", "sağlık çeşme"),
    ("cp1258", "Làng không có cơm ăn, đâu cũng đói", "cơm ăn"),
    ("cp1252", "Le médecin n’est pas à côté", "médecin fièvre"),
    ("cp1252", "Tidak ada air di desa", "Jum’at kafé 5€"),
]


def word_sheet(words, encoding, example):
    rows = [(f"word:{n}", "water", word, 1, example) for n, word in enumerate([*words, *[""] * 30])]
    text = table_text(["id", "source", "target", "words", "example"], rows)
    return File("words.csv", text.encode(encoding, "ignore"))


def translations(file, *like):
    return [row["target"] for _, row in read(file, Schema(("target",), like=like)).rows()]


@pytest.mark.parametrize("example", ["We drink the water.", ENGLISH, "We sat in the café."])
@pytest.mark.parametrize(("encoding", "document", "words"), LANGUAGES)
def test_a_word_sheet_with_a_few_words_filled_in(encoding, document, words, example):
    for given in (words.split(), words.split()[: 4 if encoding == "koi8-r" else 1]):
        file = word_sheet(given, encoding, example)
        assert translations(file, example, document)[: len(given)] == given


def test_a_file_that_fits_in_no_code_page_is_refused():
    file = word_sheet(["вода", "врач", "хлеб"], "cp1251", "We drink the water.")
    for document in ("Tidak ada air di desa", "गाँव में पानी नहीं है", "Das Menü ist schön"):
        with pytest.raises(InputError, match=r"in no code page.*keyword encoding"):
            translations(file, document)


@pytest.mark.parametrize("word", ["вода", "é", "→", "水"])
@pytest.mark.parametrize("document", ["村里没有水和茅草", "Tidak ada air", "หมู่บ้านไม่มีน้ำ"])
def test_utf8_is_read_whatever_its_language(word, document):
    assert translations(word_sheet([word], "utf-8", "Water."), document)[0] == word
