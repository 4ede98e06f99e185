"""Checks on the settings of an embedding source."""

import math

from embedgrid.runtime.errors import InputError


def require_whole(source: object, name: str, lowest: int = 1, highest: float = math.inf) -> None:
    value = getattr(source, name)
    if type(value) is not int or not lowest <= value <= highest:
        span = f"from {lowest} to {highest:,}" if highest < math.inf else f"of {lowest} or more"
        raise InputError(f"embedding.{name} is {value!r}: set it to a whole number {span}.")


def require_positive(source: object, name: str, below: float = math.inf) -> None:
    value = getattr(source, name)
    if type(value) not in (int, float) or not 0 < value < below:
        span = f"between 0 and {below}" if below < math.inf else "above 0"
        raise InputError(f"embedding.{name} is {value!r}: set it to a number {span}.")
