"""params.yaml: what a study runs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import product
from pathlib import Path
from typing import Any, Self

import yaml

from embedgrid.runtime.errors import InputError

# Names reach a shell in dvc.yaml's commands.
_NAME = re.compile(r"[A-Za-z0-9_][\w.+-]*", re.ASCII)
_GRID_KEYS = ("datasets", "embeddings", "weightings", "models")


@dataclass(frozen=True)
class Plan:
    seed: int
    cv: dict[str, Any]
    datasets: list[str]
    tokenizer: str
    candidates: list[str]
    blend: list[str]
    grid: dict[str, list[str]]

    @classmethod
    def read(cls, path: Path) -> Self:
        settings = read_yaml(path)
        require_keys(str(path), settings, cls.__dataclass_fields__)
        require_keys(f"grid in {path}", settings["grid"], _GRID_KEYS)
        lists = {key: settings[key] for key in ("datasets", "candidates", "blend")}
        for key, names in (lists | {f"grid.{key}": names for key, names in settings["grid"].items()}).items():
            if not isinstance(names, list) or not all(isinstance(n, str) and _NAME.fullmatch(n) for n in names):
                raise InputError(f"{key} in {path} is {names!r}; use a list of plain names, such as [a, b]")
            if len(set(names)) < len(names):
                raise InputError(f"{key} in {path} names something twice; remove the repeat")
        plan = cls(**settings)
        for key, names, home in (
            ("grid.datasets", plan.grid["datasets"], "datasets"),
            ("blend", plan.blend, "candidates"),
        ):
            if strays := [name for name in names if name not in settings[home]]:
                raise InputError(f"{key} in {path} names {strays[0]}, which is not in {home}; change one of the two")
        if not plan.datasets or not all(map(plan.names_for, plan.datasets)):
            raise InputError(f"{path} has nothing to run; give it a data set, and candidates for each data set")
        if len(plan.blend) == 1:
            raise InputError(f"blend in {path} has one member; name two or more, or use []")
        if odd := [name for name in plan.candidates if name.count("+") > 1 or name == "blend"]:
            raise InputError(f"candidate {odd[0]} in {path} is not MODEL or FEATURES+MODEL; see grid and blend there")
        return plan

    def cells(self) -> list[str]:
        return ["+".join(cell) for cell in product(*(self.grid[key] for key in _GRID_KEYS[1:]))]

    def names_for(self, dataset: str) -> list[str]:
        """Everything that gets a row on this data set's leaderboard."""
        return self.candidates + ["blend"] * bool(self.blend) + self.cells() * (dataset in self.grid["datasets"])


def choices_in(name: str) -> dict[str, str]:
    """The config groups that a candidate's name stands for."""
    parts = name.split("+")
    if len(parts) == 3:
        return {"features": "embedding", **dict(zip(("embedding", "weighting", "model"), parts, strict=True))}
    return dict(zip(("features", "model")[-len(parts) :], parts, strict=True))


def read_yaml(path: Path) -> Any:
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
    close = get_close_matches(name, known, n=1, cutoff=0.75)
    return f"did you mean {close[0]}?" if close else f"use one of: {', '.join(known)}" if known else "remove it"
