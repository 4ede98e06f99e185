"""The plans and settings that ship with the package."""

from functools import cache
from pathlib import Path
from typing import Any

from embedgrid.runtime.settings import read_yaml

CANDIDATE_GROUPS = ("features", "embedding", "weighting", "model")
GROUPS = ("dataset", "tokenizer", *CANDIDATE_GROUPS)

PACKAGE = Path(__file__).parents[1]
# A wheel carries a copy of the repository's study files; a checkout has the originals.
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parents[1]


def shipped_config(choices: dict[str, str]) -> tuple[dict[str, Any], dict[str, str]]:
    """The shipped settings of the chosen files, and the choices with those added that the files make in turn.

    Hydra gives the same, as a test checks, but takes longer to do so than a small study takes to run.
    """
    config: dict[str, Any] = dict.fromkeys(GROUPS[1:])
    choices = dict(choices)
    for group in ("model", "features", "embedding", "weighting", "tokenizer"):
        if group in choices:
            config[group] = dict(_shipped_file(group, choices[group]))
            for default in config[group].pop("defaults", []):
                ((override, name),) = default.items()
                choices.setdefault(override.rpartition(".")[2], name)
    return config, choices


def is_as_shipped(conf: Path, choices: dict[str, str]) -> bool:
    """Whether `shipped_config` speaks for this folder too: the files that it would read there are unchanged."""

    def is_unchanged(name: str) -> bool:
        own, shipped = conf / name, TEMPLATE / "conf" / name
        return own.is_file() and shipped.is_file() and own.read_bytes() == shipped.read_bytes()

    def are_unchanged(chosen: dict[str, str]) -> bool:
        return all(is_unchanged(f"{group}/{name}.yaml") for group, name in chosen.items())

    return is_unchanged("config.yaml") and are_unchanged(choices) and are_unchanged(shipped_config(choices)[1])


@cache
def _shipped_file(group: str, name: str) -> dict[str, Any]:
    return read_yaml(TEMPLATE / "conf" / group / f"{name}.yaml")
