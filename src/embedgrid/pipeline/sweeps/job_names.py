"""Short names for the candidates that `embedgrid run` trains."""

from collections.abc import Collection, Iterable
from pathlib import PurePath
from typing import Any

from embedgrid.runtime.secrets import without_secrets

_LONGEST = 60
# The first four make the start of a name; the others say nothing about the candidate.
_UNLISTED = ("embedding", "weighting", "features", "model", "dataset", "device")


def settings_in(overrides: Iterable[str]) -> dict[str, str]:
    """Each overridden key with its value as typed, without Hydra's own."""
    pairs = (override.lstrip("+~").partition("=") for override in overrides)
    return {key: value for key, _, value in pairs if not key.startswith(("hydra.", "hydra/"))}


def parts_name(choices: dict[str, Any], with_features: bool = True) -> str:
    """As a plan names a candidate."""
    features = choices["features"] if with_features and not choices["weighting"] else None
    return "+".join(filter(None, [choices["embedding"], choices["weighting"], features, choices["model"]]))


def candidate_name(choices: dict[str, Any], settings: dict[str, str], shown: Collection[str]) -> str:
    """The candidate's parts, then the `shown` settings if there is room for them all."""
    parts = parts_name(choices, "features" in settings)
    keys = [key for key in settings if key in shown and key not in _UNLISTED]
    name = " ".join([parts, *(f"{key.removeprefix('model.')}={_short(key, settings[key])}" for key in keys)])
    return name if len(name) <= _LONGEST else parts


def _short(key: str, value: str) -> str:
    """A path's folders are long."""
    value = without_secrets(value)
    if key.endswith((".path", ".url", ".test")):
        return PurePath(value.strip("'\"")).name
    return value
