"""The words that most drove each answer, found by scoring the text without them. This works for any kind of model."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from embedgrid.corpora.roles import TEXT
from embedgrid.runtime.errors import InputError
from embedgrid.text.inputs import Inputs
from embedgrid.text.regex_tokenizer import UNSPACED

if TYPE_CHECKING:
    from embedgrid.inference.text_model import TextModel

_WORDS_SHOWN = 5
_LEAST_SHARE_OF_STRONGEST = 0.1
# A text with more different words than this is searched in as many runs of words, and then within the strongest runs.
_MOST_RUNS, _MOST_RUNS_FOR_ENCODERS = 64, 20
_CHARACTERS_AT_ONCE = 2_000_000

# Where a script has no spaces, a few characters stand in for a word.
_WORD = (
    rf"\p{{Han}}{{1,2}}|[\p{{Katakana}}ー]+|\p{{Hiragana}}{{1,3}}|(?:[{UNSPACED}]\p{{M}}*){{1,3}}"
    rf"|[\w--[{UNSPACED}]]+(?:['’][a-z]+)?|\p{{Emoji_Presentation}}"
)
_PIECE = rf"(?s)<br ?/?>|{_WORD}|."


def driving_words(model: TextModel, inputs: Inputs, scores: np.ndarray, predicted: np.ndarray) -> list[str | None]:
    """For each row, the words whose removal lowers the log-odds of its answer most, strongest first."""
    keys = [column.key for column in model.columns if column.role == TEXT]
    if any(inputs.column(key).dtype.is_nested() for key in keys):
        raise InputError("explain needs texts, not lists of tokens; join each list with spaces")
    is_answer = model.task.indicators(predicted)
    most_runs = _MOST_RUNS_FOR_ENCODERS if model.has_own_threads else _MOST_RUNS
    whole = _log_odds(model, scores, is_answer)
    explained: list[str | None] = [None] * len(scores)
    for rows in _chunks(sum(inputs.column(key).str.len_chars() for key in keys), most_runs):  # type: ignore[arg-type]
        searches = {row: _Search([inputs.column(key)[row] for key in keys], most_runs) for row in rows}
        while searches := {row: search for row, search in searches.items() if search.runs and is_answer[row].any()}:
            owners = np.array([row for row, search in searches.items() for _ in search.runs])
            variants = pl.DataFrame(
                [search.without(run) for search in searches.values() for run in search.runs], keys, orient="row"
            )
            others = {column.key: inputs.column(column.key)[owners] for column in model.columns if column.role != TEXT}
            without = model.scores(Inputs.of(variants.to_dict() | others))
            drops = iter(whole[owners] - _log_odds(model, without, is_answer[owners]))
            for row, search in searches.items():
                explained[row] = search.narrow(np.array(list(islice(drops, len(search.runs)))))
    return explained


class _Search:
    """One row's texts, and the `runs` of words to leave out next."""

    def __init__(self, texts: list[str], most_runs: int) -> None:
        self._most_runs = most_runs
        self._pieces = pl.Series(texts).str.extract_all(_PIECE).to_list()
        pieces = pl.Series([piece for text in self._pieces for piece in text], dtype=pl.String)
        self._as_written: dict[str, str] = {}
        for word in pieces.filter(pieces.str.contains(rf"^(?:{_WORD})$")):
            self._as_written.setdefault(word.casefold(), word)
        self._folded = [[piece.casefold() for piece in text] for text in self._pieces]
        self.runs = self._split(list(self._as_written))

    def without(self, run: list[str]) -> list[str]:
        """The texts with these words taken out, wherever they stand."""
        gone = set(run)
        return [
            "".join(piece for piece, word in zip(pieces, folded, strict=True) if word not in gone)
            for pieces, folded in zip(self._pieces, self._folded, strict=True)
        ]

    def narrow(self, drops: np.ndarray) -> str | None:
        """Take in what leaving out each run did. Once the runs were single words, return the strongest."""
        order = np.argsort(-drops, kind="stable")
        if len(self.runs[0]) > 1:
            self.runs = self._split([word for run in sorted(order[: self._most_runs // 4]) for word in self.runs[run]])
            return None
        strong = [
            run for run in order[:_WORDS_SHOWN] if drops[run] > max(1e-6, _LEAST_SHARE_OF_STRONGEST * drops.max())
        ]
        words, self.runs = [self._as_written[self.runs[run][0]] for run in strong], []
        return ", ".join(words) or None

    def _split(self, words: list[str]) -> list[list[str]]:
        length = max(1, -(-len(words) // self._most_runs))
        return [words[start : start + length] for start in range(0, len(words), length)]


def _log_odds(model: TextModel, scores: np.ndarray, is_answer: np.ndarray) -> np.ndarray:
    """Of each row's class, or summed over its tags. Unlike a probability, they still move where a model is sure."""
    own = np.where(is_answer, scores, 0).sum(axis=1)
    if not model.task.is_exclusive:
        return own
    return own - np.logaddexp.reduce(np.where(is_answer, -np.inf, scores), axis=1)


def _chunks(lengths: pl.Series, most_runs: int) -> Iterator[list[Any]]:
    """Row numbers, few enough that all their shortened texts fit in memory."""
    sizes = (lengths.to_numpy().astype(np.int64) + 50) * most_runs
    starts = np.flatnonzero(np.diff(sizes.cumsum() // _CHARACTERS_AT_ONCE)) + 1
    return (rows.tolist() for rows in np.split(np.arange(len(lengths)), starts))
