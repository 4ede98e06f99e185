import re
import string

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from studies import tickets

from embedgrid import InputError
from embedgrid.text import tokenizer
from embedgrid.text.cleaner import Cleaner
from embedgrid.text.columns import text_column
from embedgrid.text.regex_tokenizer import RegexTokenizer

texts = st.lists(st.text("abAB1éÉжЖ_ .,!'-\n\t\u00a0", max_size=20), max_size=12)


def tokens(tokenizer, values):
    return tokenizer(text_column(values)).to_lists()


@given(texts)
@settings(derandomize=True, deadline=None)
def test_regex_equals_a_plain_loop(values):
    assert tokens(RegexTokenizer(), values) == [re.findall(r"\w+", text.lower()) for text in values]
    assert tokens(RegexTokenizer(False, True), values) == [re.findall(r"\w+|[^\w\s]", text) for text in values]


@given(texts)
@settings(derandomize=True, deadline=None)
def test_cleaner_equals_a_plain_loop(values):
    def clean(text):
        kept = " ".join(word for word in text.lower().split() if word not in ("a", "b"))
        return kept.translate(str.maketrans("", "", string.punctuation)).split()

    assert tokens(Cleaner(["a", "b"]), values) == [clean(text) for text in values]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("मुझे हिंदी पसंद है", ["मुझे", "हिंदी", "पसंद", "है"]),
        ("I saw a C film", ["i", "saw", "a", "c", "film"]),
        ("我喜欢iPhone手机", ["我", "喜", "欢", "iphone", "手", "机"]),
        ("น้ำดี", ["น้", "ำ", "ดี"]),
        ("cafe\u0301 café", ["café", "café"]),
        ("bad.<br /><br />Good", ["bad", "good"]),
    ],
)
def test_scripts(text, expected):
    assert tokens(RegexTokenizer(), [text]) == [expected]


@given(st.lists(st.lists(st.one_of(st.characters(codec="utf-8"), st.sampled_from([" ", "<br", "/>", "Σ", "\u0301"])))))
@settings(derandomize=True, deadline=None)
def test_a_text_has_the_same_tokens_alone_and_in_bulk(parts):
    values = ["".join(each) for each in parts] + [""] * 5
    for each in (RegexTokenizer(punctuation=True), Cleaner(["a"])):
        assert tokens(each, values) == [tokens(each, [text])[0] for text in values]


def test_block_size_changes_nothing(monkeypatch):
    column = text_column(tickets()[0])
    whole = RegexTokenizer()(column)
    monkeypatch.setattr(tokenizer, "_BLOCK_BYTES", 500)
    in_blocks = RegexTokenizer()(column)
    assert in_blocks.words == whole.words == sorted(whole.words)
    assert in_blocks.to_lists() == whole.to_lists()


@pytest.mark.parametrize("holder", [list, tuple, iter, pd.Series, pl.Series, pa.array, lambda v: pa.chunked_array([v])])
def test_any_column_with_missing_values(holder):
    assert tokens(RegexTokenizer(), holder(["A b", None, ""])) == [["a", "b"], [], []]
    assert tokens(RegexTokenizer(), holder([["New York", "X"], [], None])) == [["New York", "X"], [], []]


@pytest.mark.parametrize("bad", ["one text", [1, 2], [b"bytes"], pd.DataFrame({"text": ["a"]}), ["a", 1]])
def test_what_is_not_texts_is_refused(bad):
    with pytest.raises(InputError, match="expected"):
        text_column(bad)
