"""Bytes to text."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO, Any

from embedgrid.corpora.formats.records import too_long
from embedgrid.corpora.limits import MAX_TEXT_CHARACTERS
from embedgrid.runtime.errors import InputError

HEAD_BYTES = 4 << 20
_GARBLING_CHECK_CHARACTERS = 200_000
# Every other alphabet uses more bytes beyond ASCII than this. Fewer are the odd accent or curly quote.
_FEWEST_TELLING_BYTES = 4
_BEYOND_ASCII = bytes(range(0x80, 0x100))
_MAX_LINE_CHARACTERS = 10 * MAX_TEXT_CHARACTERS
# What spreadsheets and editors save. Left to choose from all encodings, chardet picks museum pieces for short files.
_ENCODINGS = """utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256
    cp1257 cp874 cp932 cp949 gb18030 big5 euc-jp koi8-r mac-roman""".split()
# What UTF-8 looks like once it has been read as Windows-1252: Western accents, quotes, Cyrillic, and East Asian text.
_FOLLOWING_BYTE = f"[{bytes(range(0x80, 0xC0)).decode('cp1252', 'ignore')}\x80-\x9f]"
_GARBLED = re.compile(f"Ã[¡-ª¬-º¼]|â€|(?:[Î-ÑØÙ]{_FOLLOWING_BYTE}){{2}}|(?:[à-í]{_FOLLOWING_BYTE}{{2}}){{2}}")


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
        self._bytes = _Rejoined(head, rest)
        self._text = io.TextIOWrapper(io.BufferedReader(self._bytes), self.encoding, newline="")
        self._is_encoding_given = encoding is not None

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
        self._refuse_garbled()
        try:
            yield from filter(None, chain([read().removeprefix("\ufeff")], iter(read, "")))
        except UnicodeError as error:
            unread = error.object[error.start :] if isinstance(error, UnicodeDecodeError) else b""
            line = self._bytes.line_ends - unread.count(b"\n") + 1
            raise InputError(
                f"Line {line} of {self.name} is not {self.encoding} text: "
                "correct it, or name the file's encoding, as in --encoding windows-1252."
            ) from None

    def _refuse_garbled(self) -> None:
        """Unicode files often have a few texts that were garbled at their source. Only many of them stop the run."""
        is_unicode = codecs.lookup(self.encoding).name.startswith("utf")
        if self.start.isascii() or (is_unicode and self._is_encoding_given):
            return
        lines = self.start[:_GARBLING_CHECK_CHARACTERS].split("\n")
        garbled = [(number, found[0]) for number, found in enumerate(map(_GARBLED.search, lines), 1) if found]
        is_tolerant = is_unicode or self._is_encoding_given
        if len(garbled) > (max(len(lines) / 4, 1) if is_tolerant else 0):
            raise InputError(
                f"Line {garbled[0][0]} of {self.name} is garbled ({garbled[0][1]!r}) when read as {self.encoding}: "
                "export the file again as UTF-8, or name its encoding with --encoding."
            )


def _encoding_of(head: bytes) -> str:
    is_utf16 = b"\0" in head[:1000] or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not is_utf16:
        if len(head) == HEAD_BYTES:
            head = head.rstrip(_BEYOND_ASCII)  # It may end inside a character.
        if head.isascii() or _is_mostly_utf8(head):
            return "utf-8"
        # Lines in English would outvote the few that tell the encoding.
        head = b"\n".join(line for line in head.splitlines() if not line.isascii())
        if len(set(head) & set(_BEYOND_ASCII)) < _FEWEST_TELLING_BYTES:
            return "windows-1252"
    import chardet

    found = chardet.detect(head, max_bytes=len(head), include_encodings=_ENCODINGS)["encoding"]
    return (found or "utf-8").lower()


def _is_mostly_utf8(head: bytes) -> bool:
    """chardet takes UTF-8 with one bad byte for another encoding, which would garble every accent in the file."""
    text = head.decode(errors="ignore")
    bad_bytes = len(head) - len(text.encode())
    characters_beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return characters_beyond_ascii >= bad_bytes


class _Rejoined(io.RawIOBase):
    """A stream with the bytes that were already read put back in front."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head = io.BytesIO(head)
        self._rest = rest
        self.line_ends = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        self.line_ends += data.count(b"\n")
        return len(data)
