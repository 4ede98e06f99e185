import numpy as np
import polars as pl
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from embedgrid.corpora.copies import copy_groups, join_groups

SCRIPTS = {  # The first letter, the number of letters, the length of a word, and what stands between words.
    "latin": (ord("a"), 26, 6, " "),
    "cyrillic": (ord("а"), 32, 7, " "),
    "chinese": (0x4E00, 2000, 2, ""),
}
FOOTER = "This message is confidential and meant only for its addressee. If that is not you, please delete it at once."


def made_up_texts(count, words, script="latin"):
    first, letters, length, space = SCRIPTS[script]
    random = np.random.default_rng(0)
    vocabulary = ["".join(map(chr, first + codes)) for codes in random.integers(0, letters, (3000, length))]
    return [space.join(vocabulary[word] for word in row) for row in random.integers(0, 3000, (count, words))]


def numbered(texts, labels=None):
    """The groups, numbered in order of appearance."""
    numbers = {}
    return [numbers.setdefault(key, len(numbers)) for key in copy_groups(pl.Series(texts, dtype=pl.String), labels)]


@pytest.mark.parametrize(
    "copies",
    [
        ["Printer is broken", "PRINTER  is broken!", "#4711 printer is-broken", "printer\u00a0is broken…"],
        ["Café", "cafe\u0301", "CAFÉ ２"],
        ["Straße", "STRASSE"],
        ["ışık İyi", "IŞIK iyi"],
        ["打印机坏了。", "打印机 坏了 #12"],
        ["यह काम है।", "यह काम है १२"],
        ["👍 #1", "👍\ufe0f #2"],
        ["12,345", "12345"],
        ["my card was declined at the shop", "Hi Sam, my card was declined at the shop"],
        ["เครื่องพิมพ์ที่ชั้นสองใช้งานไม่ได้ตั้งแต่เมื่อวานนี้", "สวัสดี เครื่องพิมพ์ที่ชั้นสองใช้งานไม่ได้ตั้งแต่เมื่อวานนี้ครับ"],
    ],
)
def test_near_copies_share_a_group(copies):
    assert set(numbered(copies)) == {0}


def test_different_texts_do_not():
    texts = ["काम", "कम", "कमी", "好", "坏", "", "", " ", "12", "13", "👍", "👎", "❤️", "☀️", "?", "!", "a", "b"]
    assert numbered(texts) == list(range(len(texts)))
    assert numbered([]) == []
    assert numbered([""]) == [0]


@pytest.mark.parametrize("script", SCRIPTS)
@pytest.mark.parametrize("words", [10, 300])
def test_a_greeting_signature_quote_or_changed_word_makes_a_copy(script, words):
    variants = [
        variant
        for text in made_up_texts(60, words, script)
        for variant in (text, f"Hi Kim, {text}", f"{text} {FOOTER}", f"Any news? > {text}", f"{text[:8]}x{text[9:]}")
    ]
    assert numbered(variants, np.arange(300) // 5 % 2) == [row // 5 for row in range(300)]


def test_a_text_with_many_greetings_is_one_group():
    names = made_up_texts(40, 1, "cyrillic")
    texts = [f"Dear {name}, {text}" for text in made_up_texts(10, 12) for name in names]
    assert numbered(texts, np.arange(400) // 40 % 2) == [row // 40 for row in range(400)]


@pytest.mark.parametrize("every", [1, 2, 8])
def test_a_shared_footer_makes_no_copy(every):
    texts = [text if row % every else f"{text} {FOOTER}" for row, text in enumerate(made_up_texts(400, 5))]
    assert np.bincount(numbered(texts, np.arange(400) % 3)).max() <= 3


def test_texts_that_each_resemble_the_next_do_not_chain():
    words = made_up_texts(1, 700)[0].split()
    assert np.bincount(numbered([" ".join(words[start : start + 12]) for start in range(0, 600, 2)])).max() <= 15


@pytest.mark.parametrize(
    ("codes", "shares"),
    [
        (("403", "404", "500"), (0.3, 0.3, 0.4)),
        (("403", "404", "500"), (0.9, 0.05, 0.05)),
        (("denied", "missing", "crashed"), (0.3, 0.3, 0.4)),
    ],
)
def test_a_template_whose_blank_carries_the_label_is_not_a_copy(codes, shares):
    labels = np.random.default_rng(0).choice(3, 200, p=shares)
    texts = [f"Nightly job {job} on the build server ended with {codes[label]}" for job, label in enumerate(labels)]
    groups = np.array(numbered(texts + made_up_texts(100, 8), np.append(labels, np.arange(100) % 3)))
    assert min(len(set(groups[:200][labels == label])) for label in range(3)) >= 5


def test_repeats_of_a_code_are_separate_rows_but_repeats_of_an_id_are_copies():
    assert numbered([f"Error {400 + row % 3} on the site" for row in range(60)], np.arange(60) % 3) == list(range(60))
    tickets = [f"Ticket {row // 4}{'!' * (row % 2)}" for row in range(200)]
    assert numbered(tickets, np.arange(200) // 4 % 3) == [row // 4 for row in range(200)]


@pytest.mark.parametrize("noise", [0, 0.15])
def test_numbered_copies_stay_together_whatever_their_labels(noise):
    random = np.random.default_rng(0)
    texts = [f"#{random.integers(10_000)} {text} ({copy % 4})" for text in made_up_texts(20, 6) for copy in range(40)]
    labels = np.repeat(np.arange(20) % 2, 40) ^ (random.random(800) < noise)
    assert numbered(texts, labels) == [row // 40 for row in range(800)]


def test_owners_join_groups_as_scipys_connected_components_do():
    random = np.random.default_rng(0)
    groups, owners, is_owned = random.integers(0, 300, 700), random.integers(0, 300, 700), random.random(700) < 0.6
    links = coo_array((np.ones(is_owned.sum()), (groups[is_owned], 300 + owners[is_owned])), shape=(600, 600))
    expected = connected_components(links, directed=False)[1][groups]
    names = pl.Series([str(owner) if owned else None for owner, owned in zip(owners, is_owned, strict=True)])
    joined = join_groups(groups, names)
    assert len(set(zip(joined, expected, strict=True))) == len(set(joined)) == len(set(expected)) > 10
