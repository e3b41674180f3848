import re
import unicodedata
from types import SimpleNamespace

import numpy as np
import pytest
from cachetools import LRUCache
from sklearn.feature_extraction.text import TfidfVectorizer

from htla.features import counts, embeddings
from htla.features.counts import TermCounts
from htla.features.languages import featurize_languages
from htla.features.text import (
    char_ngrams,
    count_words,
    is_word,
    parse_bag,
    sentences,
    split_words,
    word_counts,
)
from htla.features.words import split_headwords, split_translations
from tests.support.samples import small_rows

TEXTS = [row.source for row in small_rows() if row.source]


def similarities(rows):
    return (rows @ rows.T).toarray()


def test_the_weights_are_scikit_learns_sublinear_tf_idf():
    expected = TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(TEXTS)
    actual = TermCounts.from_texts(TEXTS, word_counts).features("source")
    assert actual.shape == expected.shape
    np.testing.assert_allclose(similarities(actual), similarities(expected))


def test_extending_equals_counting_everything_and_leaves_the_original_alone():
    first = TermCounts.from_texts(TEXTS[:20], word_counts)
    before = first.features("source").toarray()
    actual, expected = first.extended(TEXTS[20:]), TermCounts.from_texts(TEXTS, word_counts)
    np.testing.assert_array_equal(*(c.features("source").toarray() for c in (actual, expected)))
    np.testing.assert_array_equal(first.features("source").toarray(), before)


def test_only_the_most_frequent_terms_are_kept(monkeypatch):
    monkeypatch.setattr(counts, "MAX_TERMS", 1)
    rows = TermCounts.from_texts(["a b b", "a b b", "a"], word_counts).features("source")
    assert rows.toarray().tolist() == [[1], [1], [0]]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("किताब अच्छी है", {"किताब", "अच्छी", "है"}),
        ("我爱书", {"我", "爱", "书", "我爱", "爱书"}),
        ("本をiPadで", {"本", "を", "本を", "ipad", "で"}),
        ("มาดี", {"มา", "าด", "ดี", "มาด", "าดี", "มาดี"}),
        ("ดี ๑๒ ณ", {"ดี", "12", "ณ"}),
        ("ល្អ។", {"ល្", "្អ", "ល្អ"}),
        ("ጥሩ፡ነው።", {"ጥሩ", "ነው"}),
        ("ཁ་ལག།", {"ཁ", "ལག"}),
        (unicodedata.normalize("NFD", "Café Müller"), {"café", "müller"}),
        ("12 345", {"12", "345"}),
        ("🙂 ! ©", {"🙂"}),
        ("gut👍🏽👍 ❤\ufe0f🇰🇪", {"gut", "👍", "❤", "🇰🇪"}),
    ],
)
def test_each_script_is_tokenized_sensibly(text, terms):
    assert set(word_counts(text)) == terms


def test_a_document_without_words_is_a_row_of_zeros():
    rows = TermCounts.from_texts(["a b", "a b", "!", ""], word_counts).features("source").toarray()
    assert np.linalg.norm(rows, axis=1) == pytest.approx([1, 1, 0, 0])


def test_words_that_seldom_recur_give_way_to_character_ngrams():
    assert "bread" in featurize_languages(TEXTS, TEXTS)[1].vocabulary()
    rare = [f"the word{number}" for number in range(20)]
    expected = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True, min_df=2)
    texts = [" ".join(word_counts(text).elements()) for text in TEXTS]
    actual, new = featurize_languages(rare, texts)[1], ["bread and tea unheard of"]
    np.testing.assert_allclose(
        similarities(actual.features()), similarities(expected.fit_transform(texts))
    )
    np.testing.assert_allclose(
        sorted(actual.features(new=new).data), sorted(expected.transform(new).data)
    )


def test_counted_bags_weigh_like_the_text_that_they_count():
    assert parse_bag("::2 a:b:1") == {":": 2, "a:b": 1}
    assert TermCounts.from_texts([":4 a\u00a0b:.5"], word_counts).analyzer is parse_bag
    texts, bags = ["a a b", "a b c", "c c c"], ["a:2 b:1", "a:1 b:1 c:1", "c:3"]
    np.testing.assert_allclose(
        *(
            TermCounts.from_texts(documents, word_counts).features("source").toarray()
            for documents in (texts, bags)
        )
    )


def test_bags_that_are_already_weighted_are_only_scaled():
    rows = (
        TermCounts.from_texts(["1:1.5 2:2", "1:4 2:3e0"], word_counts).features("source").toarray()
    )
    np.testing.assert_allclose(rows, [[0.6, 0.8], [0.8, 0.6]])


@pytest.mark.parametrize(
    ("text", "count"),
    [("It's a well-kept house !", 4), ("我爱书。", 3), ("the:3 .:2 cat:1", 4), ("7:1.5 9:4", 2)],
)
def test_words_to_pay_for(text, count):
    assert count_words(text) == count


def test_sentences_in_several_scripts():
    assert sentences("It costs 1.5 dollars. Why? हाँ। 好。很好") == [
        "It costs 1.5 dollars.", "Why?", "हाँ।", "好。", "很好",
    ]  # fmt: skip


def ngram_matrix(language, added=()):
    rows, columns = language.ngram_matrix(added)
    return rows.words @ rows.ngrams, columns


def test_ngram_rows_are_scikit_learns_character_tf_idf():
    texts = [" ".join(word_counts(text)) for text in TEXTS]  # No word twice, so no logarithm.
    expected = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5)).fit_transform(texts)
    actual, _ = ngram_matrix(featurize_languages(texts, texts)[0])
    np.testing.assert_allclose(similarities(actual), similarities(expected), atol=1e-12)


def test_later_documents_change_no_earlier_row_and_link_their_own_strings():
    _, target = featurize_languages(["the hotel", "the bus"], ["das Haus", "das Hotel"])
    (before, columns), (after, later_columns) = ngram_matrix(target), ngram_matrix(target, ["Bus"])
    np.testing.assert_array_equal(after[:2, : before.shape[1]].toarray(), before.toarray())
    assert (columns >= 0).sum() == len(char_ngrams("hotel")) + 1  # And "us ".
    assert (later_columns[after[[2]].indices] >= 0).all()


def test_numbered_terms_share_nothing_between_languages():
    bags = ["1:0.5 2:2", "1:4 2:3"]
    assert (ngram_matrix(featurize_languages(bags, bags)[1])[1] == -1).all()


def test_embeddings_are_cached_within_a_bound_that_one_call_may_exceed(monkeypatch):
    encoded = []

    def encode(texts, normalize_embeddings):
        encoded.append(texts)
        return np.eye(4)[[len(text) for text in texts]]

    monkeypatch.setattr(embeddings, "load", lambda: SimpleNamespace(encode=encode))
    monkeypatch.setattr(embeddings, "_cache", LRUCache(2))
    assert embeddings.embed(["a", "bb", "a", "ccc"]).argmax(axis=1).tolist() == [1, 2, 1, 3]
    assert embeddings.embed(["bb", "a", "ccc"]).argmax(axis=1).tolist() == [2, 1, 3]
    assert encoded == [["a", "bb", "ccc"], ["a"]]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("الطعام جيد،والغرفة نظيفة", 4), ("Ինչո՞ւ ոչ։Լավ", 3), ("খাবার ভালো।ঘর", 3),
        ("Еда вкусная", 2),
        ("खाना अच्छा है।कमरा", 4), ("ምግቡ፡ጥሩ፣ነው።", 3), ("კარგი საჭმელი", 2), ("καλό φαγητό", 2),
        ("સારું ભોજન", 2), ("ਚੰਗਾ ਖਾਣਾ", 2), ("음식이 맛있다", 2), ("好吃，TV、DVD。", 4),
        ("צה״ל טוב", 2),
        ("おいしいパン", 6), ("បាយ\u200bល្អ។", 3), ("ಒಳ್ಳೆಯ ಊಟ", 2), ("ດີ 2026", 2), ("നല്ല ഭക്ഷണം", 2),
        ("ထမင်း။", 3), ("ߒߞߏ߸ߞߊ߲", 2), ("ᱡᱚᱢ ᱵᱮᱥ᱾ᱚᱲᱟᱜ", 3), ("ଭଲ ଖାଦ୍ୟ", 2), ("ශ්\u200dරී ලංකාව", 2),
        ("நல்ல உணவு", 2), ("మంచి భోజనం", 2), ("ⴰⵣⵓⵍ ⴼⵍⵍⴰⵡⵏ", 2), ("ดี ๒๕๖๙", 2), ("ཁ་ལག་ཞིམ་པོ།", 4),
        ("می\u200cروم ❤\ufe0f \u200d", 1),
    ],
)  # fmt: skip
def test_the_bill_in_every_script_of_sib_200(text, count):
    assert count_words(text) == count


@pytest.mark.parametrize(
    "spellings",
    [
        ("رکیک", "ركيك", "رکـیک", "رَکیک"), ("می\u200cروم", "میروم"), ("۱۲", "١٢", "१२", "12"),
        ("și", "şi"), ("İzmir", "izmir"), ("ёлка", "елка"), ("hòa thủy", "hoà thuỷ"),
        ("oʻzbek", "o'zbek", "o’zbek"), ("അവൻ", "അവന്\u200d"), ("แม่", "เเม่"), ("น้ำ", "นํ้า"),
        ("Ինչո՞ւ", "ինչու"), ("שָׁלוֹם", "שלום"), ("Zim\u00admer", "Zimmer"), ("ẹ", "e\u0329"),
        ("បាយ\u200bល្អ", "បាយល្អ"),
    ],
)  # fmt: skip
def test_spellings_that_differ_by_keyboard_are_one_word(spellings):
    assert word_counts(spellings[0])
    assert all(word_counts(each) == word_counts(spellings[0]) for each in spellings)


def test_signed_weights_keep_their_signs():
    bags = ["1:-3 2:4", "1:4 2:-3"]
    source, _ = featurize_languages(bags, bags)
    for rows in (source.features(), ngram_matrix(source)[0]):
        np.testing.assert_allclose(rows.toarray(), [[-0.6, 0.8], [0.8, -0.6]])
    assert count_words(bags[0]) == 2


def test_a_long_document_is_embedded_whole_in_pieces_that_the_encoder_can_read(monkeypatch):
    class Tokenizer:
        def __call__(self, text, **_):
            return {"offset_mapping": [word.span() for word in re.finditer(r"\w+", text)]}

        def num_special_tokens_to_add(self):
            return 2

    def encode(texts, normalize_embeddings):
        read = [text.split()[:14] for text in texts]
        return np.array([[words.count("a"), words.count("b")] for words in read], dtype=float)

    model = SimpleNamespace(encode=encode, tokenizer=Tokenizer(), max_seq_length=16)
    monkeypatch.setattr(embeddings, "load", lambda: model)
    monkeypatch.setattr(embeddings, "_cache", {})
    rows = embeddings.embed(["a " * 30 + "b " * 40, "a " * 14])
    np.testing.assert_allclose(rows, [[0.6, 0.8], [1, 0]])


def test_an_emoji_is_shared_and_shown_but_is_no_word_to_pay_for():
    _, target = featurize_languages(["good 👍🏽", "bad"], ["👍"])
    assert target.ngram_matrix()[1].min() >= 0
    assert split_words("gut 👍🏽")[1::2] == ["gut", "👍🏽"]
    assert (count_words("good 👍 😍"), is_word("👍")) == (1, False)
    assert split_translations("gut; ✅") == ["gut"]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("enfermo/a", "enfermo;enferma"), ("bueno, -a", "bueno;buena"),
        ("niños/as", "niños;niñas"), ("profesor/a", "profesor;profesora"),
        ("malato/a/i", "malato;malata"), ("médico/a jefe/a", "médico jefe;médica jefa"),
        ("Lehrer/-in", "lehrer;lehrerin"), ("Kollege*in", "kollege;kollegin"),
        ("ami/e", "ami;amie"), ("bon/ne", "bon;bonne"), ("acteur/trice", "acteur"),
        ("больной/ая", "больной;больная"), ("chory/a", "chory;chora"),
        ("Wasser/Öl", "wasser;öl"), ("hacia/a", "hacia;a"), ("para / a", "para;a"),
        ("-zuri, -ema", "-zuri;-ema"), ("Brunnen {m}", "brunnen"), ("Brot, n.", "brot"),
    ],
)  # fmt: skip
def test_an_ending_or_a_note_is_no_translation(cell, expected):
    assert split_translations(cell) == expected.split(";")


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("well (noun)", "well"), ("doctor(s)", "doctor"), ("colo(u)r", "color"),
        ("(to) drink", "drink"), ("pump; water pump", "pump;water pump"), ("sick, ill", "sick;ill"),
        ("medicine/medication", "medicine;medication"), ("km/h", "km/h"),
        ("hello, how are you", "hello, how are you"), ("he/she is", "he/she is"),
    ],
)  # fmt: skip
def test_the_words_that_a_glossarys_row_is_about(cell, expected):
    assert split_headwords(cell, "Wort") == expected.split(";")
