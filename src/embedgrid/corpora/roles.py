"""The columns that a model reads, and what each one is for."""

from collections.abc import Sequence
from dataclasses import dataclass

from embedgrid.storage.components import Stored

TEXT, CATEGORY, NUMBER = "text", "category", "number"


@dataclass
class Column(Stored):
    key: str = "text"  # Its name in a corpus. The first text column is always `text`.
    name: str | None = None  # Its name in the user's table, if that had one.
    role: str = TEXT
    decimal: str | None = None  # For numbers, `point` or `comma`, if the training rows showed one.


def keyed_columns(texts: Sequence[str], extras: Sequence[str]) -> list[Column]:
    """The texts, and then the --with columns. These count as categories until their cells have been looked at."""
    columns = [Column(f"text_{number}" if number > 1 else "text", name) for number, name in enumerate(texts, 1)]
    return columns + [Column(f"with_{number}", name, CATEGORY) for number, name in enumerate(extras, 1)]
