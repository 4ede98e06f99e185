"""What people call their columns."""

import re
import unicodedata
from dataclasses import dataclass

TEXT_NAMES = frozenset(
    """text texts body message content review comment comments description tweet sentence document utterance feedback
    post question headline sms texte texto testo tekst nachricht текст 文本""".split()
)
LABEL_NAMES = frozenset({"label", "labels", "class", "target"})
LIKELY_LABEL_NAMES = frozenset(
    """category sentiment intent topic tag polarity emotion classification y
    catégorie categoría categoria kategorie klasse classe étiquette etiqueta категория 标签""".split()
)


def plain(name: str) -> str:
    """A name without its case, spacing and underscores."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def words(name: str) -> list[str]:
    return re.findall(r"\w+", plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))) or [""]


@dataclass(frozen=True)
class Expected:
    """The column names that the caller looks for, which help to tell the header from what stands above it."""

    text: str | None = None
    label: str | None = None

    def names_text(self, cells: list[str]) -> bool:
        return any(name in TEXT_NAMES or name == plain(self.text or "text") for name in _short_names(cells))

    def names_label(self, cells: list[str]) -> bool:
        known = LABEL_NAMES | LIKELY_LABEL_NAMES | {plain(self.label or "label")}
        return not known.isdisjoint(_short_names(cells))

    def matches(self, cells: list[str]) -> int:
        return self.names_text(cells) + self.names_label(cells)


def _short_names(cells: list[str]) -> list[str]:
    return [plain(cell) for cell in cells if len(cell) < 300]


def unused(name: str, taken: set[str]) -> str:
    """`name`, or else the first of name_2, name_3... that is free."""
    options = (name if number == 1 else f"{name}_{number}" for number in range(1, len(taken) + 2))
    return next(option for option in options if option not in taken)
