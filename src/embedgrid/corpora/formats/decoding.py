"""Bytes to text."""

import io
from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO, Any

from bs4.dammit import UnicodeDammit

from embedgrid.corpora.formats.records import too_long
from embedgrid.corpora.limits import MAX_TEXT_CHARACTERS
from embedgrid.runtime.errors import InputError

HEAD_BYTES = 4 << 20
_MAX_LINE_CHARACTERS = 10 * MAX_TEXT_CHARACTERS


def check_encoding(encoding: str | None) -> None:
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, UnicodeError):
        raise InputError(f"--encoding {encoding} is unknown: try utf-8, utf-16, windows-1252 or shift_jis.") from None


class TextStream:
    """A byte stream read as text, in the encoding given or the one its start shows. It never seeks: pipes work."""

    def __init__(self, name: str, head: bytes, rest: IO[bytes], encoding: str | None) -> None:
        self.name = name
        self.encoding = encoding or _encoding_of(head)
        self.start = head.decode(self.encoding, "replace").removeprefix("\ufeff")
        self.is_short = len(head) < HEAD_BYTES
        self._text = io.TextIOWrapper(io.BufferedReader(_Rejoined(head, rest), 1 << 16), self.encoding, newline="")

    @property
    def is_binary(self) -> bool:
        return self.start[:1000].count("\0") > len(self.start[:1000]) / 20

    def first_lines(self) -> list[str]:
        """The whole lines at the start, without consuming them."""
        lines = io.StringIO(self.start, newline="").readlines()
        return lines if self.is_short else lines[:-1] or lines

    def lines(self) -> Iterator[str]:
        for line in self._pieces(lambda: self._text.readline(_MAX_LINE_CHARACTERS)):
            if len(line) == _MAX_LINE_CHARACTERS:
                raise too_long(self.name)
            yield line

    def blocks(self) -> Iterator[str]:
        return self._pieces(lambda: self._text.read(1 << 20))

    def _pieces(self, read: Callable[[], str]) -> Iterator[str]:
        try:
            yield from filter(None, chain([read().removeprefix("\ufeff")], iter(read, "")))
        except UnicodeError:
            raise InputError(
                f"{self.name} is not all {self.encoding} text: name its encoding, as in --encoding windows-1252."
            ) from None


def _encoding_of(head: bytes) -> str:
    if len(head) == HEAD_BYTES:
        # End between two characters, in UTF-8 and UTF-16 alike.
        head = head[: next((end for end in range(len(head) - 4, 0, -4) if head[end : end + 2].isascii()), 0)]
    return UnicodeDammit(head or b" ", user_encodings=["utf-8", "windows-1252"]).original_encoding or "utf-8"


class _Rejoined(io.RawIOBase):
    """A stream with the bytes that were already read put back in front."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head = io.BytesIO(head)
        self._rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
