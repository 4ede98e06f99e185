"""The columns that a model reads, and what each one is for."""

from dataclasses import dataclass

from embedgrid.storage.components import Stored

TEXT, CATEGORY, NUMBER = "text", "category", "number"


@dataclass
class Column(Stored):
    key: str = "text"  # Its name in a corpus. The first text column is always `text`.
    name: str | None = None  # Its name in the user's table, if that had one.
    role: str = TEXT
