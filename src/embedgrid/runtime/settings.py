"""Reading and checking settings, so that a bad one is refused before any work."""

from collections.abc import Collection, Iterable
from math import inf
from numbers import Integral, Real
from pathlib import Path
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


def read_yaml(path: Path) -> Any:
    import yaml

    try:
        return yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None


def require_keys(where: str, settings: Any, required: Iterable[str], optional: Iterable[str] = ()) -> None:
    known = [*required, *optional]
    if not isinstance(settings, dict):
        raise InputError(f"{where} must have the keys {', '.join(known)}")
    for key in settings:
        if key not in known:
            raise InputError(f"{where} has no setting {key!r}; {advice(str(key), known)}")
    if missing := [key for key in required if key not in settings]:
        raise InputError(f"{where} lacks {missing[0]}; add it")


def advice(name: str, known: list[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, known, n=1, cutoff=0.75)
    return f"did you mean {close[0]}?" if close else f"use one of: {', '.join(known)}" if known else "remove it"
