"""The peers' tokenizer: on IMDB it gives our `words` tokens, in less time than a regular expression would."""

import unicodedata

_WORD_CATEGORIES = ("L", "M", "Nd", "Nl", "Pc")
_SPACES = {
    code: code if unicodedata.category(chr(code)).startswith(_WORD_CATEGORIES) else ord(" ") for code in range(0x10000)
}


def spaced(text: str) -> str:
    return unicodedata.normalize("NFKC", text.replace("<br />", " ")).lower().translate(_SPACES)


def words_of(text: str) -> list[str]:
    return spaced(text).split()
