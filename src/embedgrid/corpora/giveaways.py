"""Find words that give the label away, such as a tag that was added to a text when it was labelled."""

import re
from collections import Counter, defaultdict
from itertools import chain, filterfalse
from typing import NamedTuple

_CHARACTERS_AT_EACH_END = 600
_MIN_PRECISION = 0.97
_NEARLY_ALL = 0.95
_MIN_SHARE_OF_DATA = 0.8
_LONG_TEXT_WORDS = 25
_TAG = re.compile(r"^[\[({<【#_*]|[\]}>】:|_]$")
_WORD = re.compile(r"\w+")
_LETTERS_OR_DIGITS = re.compile(r"[^\W\d_]+|\d+")


class Giveaway(NamedTuple):
    rows: int
    word: str
    label: str


def find_giveaways(texts: list[str], labels: list[list[str]]) -> list[Giveaway]:
    """At most one for each label, commonest first. `labels` lists those of each text. No text should be a copy."""
    rows_of: dict[str, list[int]] = defaultdict(list)
    words, ends, marked = [], [], []
    for row, text in enumerate(texts):
        for label in labels[row]:
            rows_of[label].append(row)
        if len(text) > 2 * _CHARACTERS_AT_EACH_END:
            text = f"{text[:_CHARACTERS_AT_EACH_END]} {text[-_CHARACTERS_AT_EACH_END:]}"
        pieces = text.split()
        first_and_last = pieces[:1] + pieces[-1:]
        words.append(_with_parts(pieces))
        ends.append(_with_parts(first_and_last))
        marked.append(_with_parts(list(filter(_TAG.search, first_and_last))))

    anywhere = _sure_signs(words, rows_of, min_recall=_NEARLY_ALL, min_rows=8)
    if sum(sign.rows for sign in anywhere.values()) < _MIN_SHARE_OF_DATA * sum(map(len, labels)):
        # Among short texts, a few classes often have an honest keyword, such as "luggage" for lost luggage.
        anywhere = {label: sign for label, sign in anywhere.items() if _are_long([words[at] for at in rows_of[label]])}
    at_an_end = _sure_signs(ends, rows_of, min_recall=_NEARLY_ALL, min_rows=15)
    tagged = _sure_signs(marked, rows_of, min_recall=0.3, min_rows=8)
    return sorted((tagged | at_an_end | anywhere).values(), reverse=True)


def _with_parts(pieces: list[str]) -> set[str]:
    """The parts find the `BIL` in `BIL2041`. The whole pieces tell `[tech]` from an honest `tech`."""
    mixed = " ".join(filterfalse(str.isalpha, pieces))
    return {*pieces, *_WORD.findall(mixed), *_LETTERS_OR_DIGITS.findall(mixed)} if mixed else set(pieces)


def _are_long(rows: list[set[str]]) -> bool:
    return sum(map(len, rows)) >= _LONG_TEXT_WORDS * len(rows)


def _sure_signs(
    words: list[set[str]], rows_of: dict[str, list[int]], min_recall: float, min_rows: int
) -> dict[str, Giveaway]:
    """For each class that has one, the best word that is in enough of its rows and in next to no others."""
    everywhere = Counter(chain.from_iterable(words))
    found = {}
    for label, numbers in rows_of.items():
        rows = [words[number] for number in numbers]
        least = max(min_rows, min_recall * len(rows))
        if sum(map(bool, rows)) < least:
            continue
        signs = [
            Giveaway(count, word, label)
            for word, count in Counter(chain.from_iterable(rows)).items()
            if count >= least and count >= _MIN_PRECISION * everywhere[word]
        ]
        if signs:
            found[label] = max(signs, key=lambda sign: (sign.rows, len(sign.word), sign.word))
    return found
