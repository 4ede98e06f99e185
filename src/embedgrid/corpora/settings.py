"""Checks that the sources apply to their settings."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from embedgrid.runtime.downloads import is_url
from embedgrid.runtime.errors import InputError

_FLAG = re.compile(
    r"--(text|label|group|test|with|time|dates|decimal|single-label|multi-label)\b(?: (\w+-first|point|comma|'.'))?"
)
_SETTING_NAMES = {"with": "with_columns", "single-label": "multi_label", "multi-label": "multi_label"}
_SWITCHES = {"single-label": "False", "multi-label": "True"}


def as_strings(source: object, *names: str) -> None:
    """Turn settings of a frozen dataclass into strings: YAML reads a column or file named 2024 as a number."""
    for name in names:
        value = getattr(source, name)
        if isinstance(value, bool) or not isinstance(value, str | int | Path | None):
            raise InputError(f"dataset.{name} is {value!r}: give one name, in quotes.")
        if value is not None:
            object.__setattr__(source, name, str(value))


def check_mirror(path: str | None, url: str | None) -> None:
    if url is not None and not is_url(url):
        raise InputError("dataset.url is no http or https address: give one, or use dataset.path for a file.")
    if path is not None and url is not None:
        raise InputError("dataset.path and dataset.url are both set: set one of them to null.")


@contextmanager
def flags_written_as(pattern: str) -> Iterator[None]:
    """Reword errors for callers that have no command line: with the pattern `{}=`, --text becomes text=."""
    try:
        yield
    except InputError as error:
        raise InputError(_FLAG.sub(lambda flag: _setting(pattern, *flag.groups()), str(error))) from None


def _setting(pattern: str, flag: str, value: str | None) -> str:
    name = _SETTING_NAMES.get(flag, flag)
    value = value or _SWITCHES.get(flag)
    if value and value.islower() and pattern.endswith("="):  # In Python, a word needs quotes.
        value = repr(value)
    return pattern.format(name) if value is None else f"{pattern.format(name).removesuffix('=')}={value}"


def existing(*paths: str | None) -> list[Path]:
    """The paths that are set."""
    found = [Path(path).expanduser() for path in paths if path is not None]
    for path in found:
        if not path.exists():
            raise InputError(f"{path} does not exist: check the data's path.")
    return found
