"""What people call their columns."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

TEXT_NAMES = frozenset(
    """text texts body message content review comment comments description tweet sentence document utterance feedback
    post question headline sms texte texto testo tekst nachricht текст 文本""".split()
)
LABEL_NAMES = frozenset({"label", "labels", "class", "target"})
LIKELY_LABEL_NAMES = frozenset(
    """category sentiment intent topic tag polarity emotion classification y choices
    catégorie categoría categoria kategorie klasse classe étiquette etiqueta категория 标签""".split()
)
TAG_NAMES = frozenset({"tags", "categories", "topics", "intents", "classes", "emotions"})
_OTHER_NAMES = frozenset(
    """id date timestamp name title subject summary complaint ticket query response answer notes messages reviews tweets
    rating status team type tags""".split()
)
# SMS and Y are more often values than names.
_USUAL_NAMES = (TEXT_NAMES | LABEL_NAMES | LIKELY_LABEL_NAMES | _OTHER_NAMES) - {"sms", "y"}
_LONGEST_NAME = 300
# One word, a dotted name, or two words in title case. "Great feedback" is a text.
_LIKE_NAME = re.compile(r"\w+(\.\w+)*|[A-Z]\w* [A-Z]\w*")


def plain(name: str) -> str:
    """A name without its case, spacing and underscores."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def words(name: str) -> list[str]:
    return re.findall(r"\w+", plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))) or [""]


def stem(name: str) -> str:
    """A name in plain words, without the number that tells Labels from Labels_2."""
    return re.sub(r" ?\d+$", "", " ".join(words(name)))


@dataclass(frozen=True)
class Expected:
    """What the caller knows of a file's header: the columns it looks for, and the header's row (0 for none)."""

    text: str | None = None
    label: str | None = None
    header_row: int | None = None
    others: tuple[str, ...] = ()

    @cached_property
    def _asked(self) -> set[str]:
        return {plain(name) for name in ("text", self.text, self.label, *self.others) if name}

    def is_asked_for(self, cell: str) -> bool:
        return len(cell) < _LONGEST_NAME and plain(cell) in self._asked

    def is_name(self, cell: str) -> bool:
        """Whether a cell is a name that was asked for, or a usual one such as `Body` or `ticket_text`."""
        if len(cell) >= _LONGEST_NAME:
            return False
        is_like_name = _LIKE_NAME.fullmatch(cell.strip()) is not None
        return self.is_asked_for(cell) or (is_like_name and words(cell)[-1] in _USUAL_NAMES)

    def count_names(self, cells: Iterable[str]) -> int:
        return sum(map(self.is_name, cells))


def unused(name: str, taken: set[str]) -> str:
    """`name`, or else the first of name_2, name_3... that is free."""
    options = (name if number == 1 else f"{name}_{number}" for number in range(1, len(taken) + 2))
    return next(option for option in options if option not in taken)


def distinct_names(names: Iterable[str]) -> list[str]:
    """Column names with the blank ones filled in and the repeated ones numbered."""
    columns: list[str] = []
    taken: set[str] = set()
    for number, name in enumerate(names, 1):
        columns.append(unused(name.strip() or f"column {number}", taken))
        taken.add(columns[-1])
    return columns
