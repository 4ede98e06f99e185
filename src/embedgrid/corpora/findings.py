"""One line of the data check: a count, and a sentence that says what was counted."""

from collections.abc import Iterable
from typing import Any

import polars as pl

Finding = dict[str, Any]


def finding(name: str, count: Any, message: str, examples: Iterable[str] = ()) -> Finding:
    """`message` continues a sentence that begins with the count."""
    shown = listing(examples)
    return {"name": name, "count": int(count), "message": f"{int(count):,} {message}{': ' * bool(shown)}{shown}"}


def listing(names: Iterable[str], most: int = 6) -> str:
    quoted = [repr(name[:40]) for name in names]
    return ", ".join(quoted[:most] + ["..."] * (len(quoted) > most))


def is_blank(texts: pl.Series) -> pl.Series:
    return ~texts.str.contains(r"\S")
