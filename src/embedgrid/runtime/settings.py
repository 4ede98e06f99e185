"""Checks that components run on their own settings, so that a bad one is refused before any work."""

from collections.abc import Collection
from math import inf
from numbers import Integral, Real
from typing import Any

from embedgrid.runtime.errors import InputError


def require_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    if not any(value == choice for choice in choices):
        raise InputError(f"{name} is {value!r}; use one of: {', '.join(map(str, choices))}")


def require_count(name: str, value: Any, least: int = 1, most: float = inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        span = f"from {least} to {most:,}" if most < inf else f"of {least} or more"
        raise InputError(f"{name} is {value!r}; use a whole number {span}")


def require_positive(name: str, value: Any, most: float = inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= most or value == inf:
        raise InputError(f"{name} is {value!r}; use a number above 0" + (f" and at most {most}" if most < inf else ""))


def positive_values(name: str, value: Any) -> list[float]:
    """A setting that is one positive number, or a list of them to choose from."""
    values = list(value) if isinstance(value, list | tuple) and value else [value]
    for each in values:
        require_positive(name, each)
    return [float(each) for each in values]
