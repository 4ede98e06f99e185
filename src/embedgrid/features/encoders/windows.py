"""From texts to the windows of token ids that an encoder reads."""

import numpy as np

from embedgrid.runtime.errors import InputError

# Far more than real tokens have. It saves tokenising all of a long text of which only the start is read.
_MAX_CHARACTERS_PER_TOKEN = 30


class Windows:
    """Each window has the special tokens and the prefix, and at most `max_tokens` ids in all."""

    def __init__(self, tokenizer_json: bytes, prefix: str, max_tokens: int, whole: bool, lower_case: bool) -> None:
        from tokenizers import Tokenizer

        try:
            self._tokenizer = Tokenizer.from_buffer(tokenizer_json)
        except ValueError as error:
            raise InputError(f"the encoder's tokenizer.json is damaged ({error}); get it again") from None
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._prefix, self._whole, self._lower_case = prefix, whole, lower_case
        self._max_characters = None if whole else max_tokens * _MAX_CHARACTERS_PER_TOKEN
        # An example shows how many special tokens stand before and after a text.
        is_special = self._tokenizer.encode("a").special_tokens_mask
        prefix_ids = self._tokenizer.encode(self._cased(prefix.strip()), add_special_tokens=False).ids
        self._before, self._after = is_special.index(0) + len(prefix_ids), is_special[::-1].index(0)
        self._room = max_tokens - self._before - self._after  # For the text itself.
        if self._room < 1:
            raise InputError(f"max_tokens is {max_tokens}, which the prefix and special tokens fill; raise it")

    def of(self, texts: list[str]) -> list[list[np.ndarray]]:
        """For each text, its first window, or as many of equal length as it takes to read it whole."""
        return [self._split(ids) for ids in self._ids(texts)]

    def count_cut(self, texts: list[str]) -> int:
        if self._max_characters is None:
            return 0
        tokenised = [text for text in texts if len(text.strip()) <= self._max_characters]
        too_many_tokens = sum(len(ids) - self._before - self._after > self._room for ids in self._ids(tokenised))
        return len(texts) - len(tokenised) + too_many_tokens

    def _ids(self, texts: list[str]) -> list[np.ndarray]:
        inputs = [self._cased((self._prefix + text.strip()[: self._max_characters]).strip()) for text in texts]
        # A tokenizer with no special tokens makes nothing of an empty text, and the network needs something.
        return [np.array(encoding.ids or [0], np.int64) for encoding in self._tokenizer.encode_batch_fast(inputs)]

    def _split(self, ids: np.ndarray) -> list[np.ndarray]:
        before, body, after = np.split(ids, [self._before, len(ids) - self._after])
        if len(body) <= self._room:
            return [ids]
        parts = np.array_split(body, -(-len(body) // self._room)) if self._whole else [body[: self._room]]
        return [np.concatenate([before, part, after]) for part in parts]

    def _cased(self, text: str) -> str:
        return text.lower() if self._lower_case else text
