"""Spellings that a reader takes for one word are one word."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from embedgrid import EmbeddingVectorizer, load_model
from embedgrid.text.regex_tokenizer import RegexTokenizer
from embedgrid.vectors.coverage import coverage
from embedgrid.vectors.table import WordVectors


@pytest.mark.parametrize("copies", [1, 10], ids=["alone", "in bulk"])
@pytest.mark.parametrize(
    ("one", "other"),
    [("İptal İSTEĞİ", "iptal isteği"), ("ＲＥＦＵＮＤ　１２", "refund 12"), ("ﬁle", "file"), ("ｶﾞｽ", "ガス")],
)
def test_two_forms_give_the_same_tokens(one, other, copies):
    tokenizer = RegexTokenizer(punctuation=True)
    assert tokenizer(pl.Series([one] * copies)).to_lists() == tokenizer(pl.Series([other] * copies)).to_lists()


def test_a_saved_model_keeps_its_own_tokenizing():
    model = load_model(Path(__file__).parents[1] / "saved_models/v1/complement_nb")
    wide, unknown, plain = model.predict_proba(["ｒｅｆｕｎｄ", "zzz", "refund"])
    assert np.array_equal(wide, unknown)
    assert not np.allclose(wide, plain)


def test_words_without_spaces_get_their_vectors_by_longest_match():
    words = ["น้ำ", "น้ำแข็ง", "อร่อย", "退款", "款", "发票", "ok"]
    vectors = WordVectors(words, np.eye(len(words)))
    texts = ["น้ำแข็งอร่อย", "退款和发票 ok", "退", "款"]
    found = EmbeddingVectorizer(vectors).fit_transform(texts)
    assert [[words[column] for column in row.nonzero()[0]] for row in found] == [
        ["น้ำแข็ง", "อร่อย"],
        ["退款", "发票", "ok"],
        [],
        ["款"],
    ]
    assert coverage(vectors, RegexTokenizer()(pl.Series(texts[:1])))["tokens"] == 1


@pytest.mark.parametrize("punctuation", [False, True])
@pytest.mark.parametrize("lowercase", [False, True])
def test_every_ascii_character_is_tokenised_alike_alone_and_in_bulk(lowercase, punctuation):
    tokenizer, text = RegexTokenizer(lowercase, punctuation), "".join(f"A{chr(code)}b<br />" for code in range(128))
    assert tokenizer(pl.Series([text])).to_lists() * 10 == tokenizer(pl.Series([text] * 10)).to_lists()
