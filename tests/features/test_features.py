import unicodedata
from types import SimpleNamespace

import numpy as np
import pytest
from cachetools import LRUCache
from sklearn.feature_extraction.text import TfidfVectorizer

from htla.features import counts, embeddings
from htla.features.counts import TermCounts
from htla.features.languages import featurize_languages
from htla.features.text import char_ngrams, count_words, parse_bag, sentences, word_counts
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
        ("น้ำดี", {"น้ํ", "้ํา", "ําด", "าดี", "น้ํา", "้ําด", "ําดี", "น้ําด", "้ําดี"}),
        (unicodedata.normalize("NFD", "Café Müller"), {"café", "müller"}),
        ("12 345", {"12", "345"}),
        ("🙂 !", set()),
    ],
)
def test_each_script_is_tokenized_sensibly(text, terms):
    assert set(word_counts(text)) == terms


def test_a_document_without_words_is_a_row_of_zeros():
    rows = TermCounts.from_texts(["a b", "a b", "🙂", ""], word_counts).features("source").toarray()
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
        return [[len(text)] for text in texts]

    monkeypatch.setattr(embeddings, "load", lambda: SimpleNamespace(encode=encode))
    monkeypatch.setattr(embeddings, "_cache", LRUCache(2))
    assert embeddings.embed(["a", "bb", "a", "ccc"]).tolist() == [[1], [2], [1], [3]]
    assert embeddings.embed(["bb", "a", "ccc"]).tolist() == [[2], [1], [3]]
    assert encoded == [["a", "bb", "ccc"], ["a"]]
