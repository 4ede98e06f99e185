"""The base of everything that a saved model holds."""

import dataclasses
from typing import Any

from embedgrid.storage.allowed import Allowed


@dataclasses.dataclass(eq=False)
class Stored:
    """A dataclass whose fields are plain values, arrays, other `Stored` objects, or lists and dicts of those."""

    def before_storing(self) -> None:
        """Called before saving, for a component that must first put something into its fields."""

    def restored(self, allow: Allowed) -> None:
        """Called after loading, for a component that has more to open than its fields."""


def learned() -> Any:
    """A field that fitting fills in, and that is therefore not a setting."""
    return dataclasses.field(default=None, init=False, repr=False)
