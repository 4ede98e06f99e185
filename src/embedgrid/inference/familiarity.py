"""Whether a text is like the training texts at all. A model can be sure of one that fits none of its classes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self, cast

import numpy as np
from scipy.sparse import csr_array

from embedgrid.corpora.keys import scramble
from embedgrid.inference.trained_rows import whole_texts
from embedgrid.models.candidate import Candidate
from embedgrid.models.kernel import unit_rows
from embedgrid.storage.components import Stored
from embedgrid.text.documents import Documents
from embedgrid.text.inputs import Inputs
from embedgrid.text.regex_tokenizer import RegexTokenizer
from embedgrid.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from embedgrid.inference.text_model import TextModel
    from embedgrid.models.ridge import Ridge

_DECLINED_SHARE = 0.05  # Of new texts that do come from the same source as the training texts.
_ROWS_FOR_LANDMARKS, _ROWS_FOR_WORDS = 2_000, 10_000
_MOST_WORDS = 10_000
_CHARACTERS_READ = 1_000
_SAME_TEXT = 0.999  # Landmarks are stored in half precision.


@dataclass(eq=False)
class Familiarity(Stored):
    """A text's familiarity is its cosine to the nearest training text, where a ridge model holds those as landmarks.

    For other models, it is the share of the text's words that are among the training texts' common `words`.
    """

    least: float
    words: Vocabulary | None = None

    @classmethod
    def of(cls, model: TextModel, rows: Inputs, groups: np.ndarray) -> Self:
        """Each training row is measured as if neither it nor the rest of its group had been trained on."""
        members = _with_landmarks(model)
        written = np.flatnonzero(~model.is_blank(rows))
        by_group = written[np.argsort(scramble(groups[written].astype(np.uint64)), kind="stable")]
        sample = np.sort(by_group[: _ROWS_FOR_LANDMARKS if members else _ROWS_FOR_WORDS])
        rows, groups, words = rows.take(sample), groups[sample], None
        if members:
            held_out = np.mean([_nearest_of_other_groups(each, groups) for each in _cosines(members, rows)], axis=0)
        else:
            words, held_out = _common_words(model, rows, groups)
        return cls(float(np.quantile(held_out, _DECLINED_SHARE, method="lower")), words)

    def is_unfamiliar(self, model: TextModel, inputs: Inputs) -> np.ndarray:
        if self.words is None:
            nearest = [each.max(axis=1) for each in _cosines(_with_landmarks(model), inputs)]
            return np.mean(nearest, axis=0) < self.least
        words, has_word = _words_of(model, inputs)
        return _share(has_word, self.words.ids(words) >= 0) < self.least


def _with_landmarks(model: TextModel) -> list[Candidate]:
    from embedgrid.models.ridge import Ridge

    return [member for member in model.members if isinstance(member.model, Ridge)]


def _cosines(members: list[Candidate], inputs: Inputs) -> Iterator[np.ndarray]:
    """Of each row to each landmark. The projections on the classes are left out: they flatter the training rows."""
    for member in members:
        kernel = cast("Ridge", member.model).kernel_
        rows = member.matrix(member.encode(inputs)) - kernel.centre
        yield unit_rows(rows) @ unit_rows(kernel.landmarks[:, : rows.shape[1]].astype(np.float32)).T


def _nearest_of_other_groups(cosines: np.ndarray, groups: np.ndarray) -> np.ndarray:
    is_own = cosines > _SAME_TEXT
    is_of_group = is_own.any(axis=0) & (groups[:, None] == groups[cosines.argmax(axis=0)])
    return np.where(is_own | is_of_group, -1, cosines).max(axis=1)


def _common_words(model: TextModel, rows: Inputs, groups: np.ndarray) -> tuple[Vocabulary, np.ndarray]:
    """The words, and the share of each row's words that would be among them without its own group."""
    words, has_word = _words_of(model, rows)
    row_numbers, word_numbers = has_word.nonzero()
    group_numbers = np.unique(groups, return_inverse=True)[1]
    pairs = np.unique(group_numbers[row_numbers] * len(words) + word_numbers)
    frequencies = np.bincount(pairs % max(len(words), 1), minlength=len(words))
    # A word that is too rare for the model's own vocabulary may be private, and must not be stored here either.
    least = max(2, *(getattr(column.features, "min_df", 1) for member in model.members for column in member.columns))
    if len(words) > _MOST_WORDS:
        least = max(least, np.sort(frequencies)[-_MOST_WORDS - 1] + 1)
    common = [words[number] for number in np.flatnonzero(frequencies >= least)]
    return Vocabulary(common), _share(has_word, frequencies - 1 >= least)


def _words_of(model: TextModel, inputs: Inputs) -> tuple[list[str], csr_array]:
    documents = Documents(whole_texts(inputs, model.columns).str.head(_CHARACTERS_READ), RegexTokenizer())
    return documents.tokens.words, documents.counts.sign().astype(np.float64)


def _share(has_word: csr_array, is_known: np.ndarray) -> np.ndarray:
    return has_word @ is_known / has_word.sum(axis=1).clip(1)
