"""Checks that the sources apply to their settings."""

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
        raise InputError(f"dataset.url is {url!r}: give an http or https address, or use dataset.path for a file.")
    if path is not None and url is not None:
        raise InputError("dataset.path and dataset.url are both set: set one of them to null.")


def existing(*paths: str | None) -> list[Path]:
    """The paths that are set."""
    found = [Path(path).expanduser() for path in paths if path is not None]
    for path in found:
        if not path.exists():
            raise InputError(f"{path} does not exist: check the data's path.")
    return found
