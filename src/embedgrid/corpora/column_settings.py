"""Which columns the user asked for, and how to read them. Files, tables in memory and hub data share these settings."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from embedgrid.corpora.limits import MAX_CLASSES, MAX_EXTRA_COLUMNS, MAX_TEXT_COLUMNS
from embedgrid.runtime.errors import InputError

DATE_ORDERS = ("day-first", "month-first", "year-first")
DECIMALS = ("point", "comma")

Names = str | Sequence[str] | None


@dataclass(frozen=True)
class ColumnSettings:
    """With no `text` or no `label`, that column is looked for. No other is ever used unasked."""

    text: tuple[str, ...] = ()
    label: tuple[str, ...] = ()
    with_columns: tuple[str, ...] = ()
    group: str | None = None
    time: str | None = None
    multi_label: bool | str | None = None
    dates: str | None = None
    decimal: str | None = None

    @classmethod
    def of(cls, source: object) -> Self:
        """From a source's settings of the same names."""
        return cls.checked(**{field.name: getattr(source, field.name, None) for field in fields(cls)})

    @classmethod
    def checked(cls, **given: Any) -> Self:
        for name, flag, most in (
            ("text", "--text", MAX_TEXT_COLUMNS),
            ("label", "--label", MAX_CLASSES),
            ("with_columns", "--with", MAX_EXTRA_COLUMNS),
        ):
            given[name] = _names(name, given.get(name))
            if len(given[name]) > most:
                raise InputError(f"{flag} names {len(given[name]):,} columns, and the limit is {most:,}: drop some.")
        for name in ("group", "time"):
            if len(names := _names(name, given.get(name))) > 1:
                raise InputError(f"--{name} names {len(names)} columns: give one.")
            given[name] = names[0] if names else None
        for name, options in (("dates", DATE_ORDERS), ("decimal", DECIMALS)):
            if given.get(name) not in (None, *options):
                raise InputError(f"--{name} is {given[name]!r}: choose {' or '.join(options)}.")
        given["multi_label"] = _multi_label(given.get("multi_label"), given["label"])
        return cls(**given)

    def names(self) -> tuple[str, ...]:
        return (*self.text, *self.label, *self.with_columns, *filter(None, (self.group, self.time)))


def _names(setting: str, value: Any) -> tuple[str, ...]:
    """YAML reads a column named 2024 as a number, and one named `no` as false."""
    is_list = hasattr(value, "__iter__") and not isinstance(value, str | bytes | set) and not hasattr(value, "keys")
    names = list(value) if is_list else [] if value is None else [value]
    if any(isinstance(name, bool) or not isinstance(name, str | int) for name in names):
        raise InputError(f"dataset.{setting} is {value!r}: give a column's name in quotes, or a list of names.")
    return tuple(map(str, names))


def _multi_label(value: object, labels: tuple[str, ...]) -> bool | str | None:
    if not isinstance(value, bool | str | None) or value == "":
        raise InputError(f"--multi-label is {value!r}: give what stands between the tags, such as '|', or true.")
    if value is False and len(labels) > 1:
        raise InputError("--single-label takes one --label column: name one, or leave it out to learn several tags.")
    if isinstance(value, str):
        return value.replace("\\t", "\t").replace("\\n", "\n")  # These are hard to type.
    return True if len(labels) > 1 else value
