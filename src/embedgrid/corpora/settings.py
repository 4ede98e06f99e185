"""Checks that the sources apply to their settings."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from embedgrid.runtime.downloads import is_url
from embedgrid.runtime.errors import InputError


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


def check_multi_label(multi_label: object) -> None:
    if multi_label is not None and multi_label is not False:
        raise InputError("Several labels for one text cannot be learnt yet: keep one, or pass --single-label.")


@contextmanager
def flags_written_as(pattern: str) -> Iterator[None]:
    """Reword errors for callers that have no command line: with the pattern `{}=`, --text becomes text=."""
    try:
        yield
    except InputError as error:
        multi_label = pattern.format("multi_label")
        message = str(error).replace("--single-label", f"{multi_label.removesuffix('=')}=False")
        message = message.replace("--multi-label", multi_label)
        raise InputError(
            re.sub(r"--(text|label|group|test)\b", lambda flag: pattern.format(flag[1]), message)
        ) from None


def existing(*paths: str | None) -> list[Path]:
    """The paths that are set."""
    found = [Path(path).expanduser() for path in paths if path is not None]
    for path in found:
        if not path.exists():
            raise InputError(f"{path} does not exist: check the data's path.")
    return found
