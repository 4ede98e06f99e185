"""params.yaml: what a study runs."""

import re
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any, Self

from embedgrid.runtime.errors import InputError
from embedgrid.runtime.settings import read_yaml, require_choice, require_count, require_keys

METRICS = ("macro_f1", "accuracy", "balanced_accuracy", "micro_f1")

# Names reach a shell in dvc.yaml's commands.
_NAME = re.compile(r"[A-Za-z0-9_][\w.+-]*", re.ASCII)
_KEYS = ("seed", "cv", "datasets", "tokenizer", "candidates", "blend", "grid")
_GRID_KEYS = ("datasets", "embeddings", "weightings", "models")
_VARIANT_GROUPS = ("features", "weighting", "model")


@dataclass(frozen=True)
class Entry:
    """A row of the leaderboard: the file that it takes from each config group, and the settings that it changes."""

    name: str
    choices: dict[str, str]
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)

    def applied_to(self, config: dict[str, Any]) -> dict[str, Any]:
        for group in self.settings:
            if not config[group]:
                raise InputError(f"it has no {group}, so remove {group} from its variant")
        return config | {group: config[group] | settings for group, settings in self.settings.items()}


@dataclass(frozen=True)
class Plan:
    seed: int
    cv: dict[str, Any]
    datasets: list[str]
    tokenizer: str
    candidates: list[str]
    blend: list[str]
    grid: dict[str, list[str]]
    variants: dict[str, dict[str, Any]] = field(default_factory=dict)
    chosen: dict[str, Any] = field(default_factory=dict)  # How `compare` picked the candidates, if it did.

    @classmethod
    def read(cls, path: Path) -> Self:
        settings = read_yaml(path)
        require_keys(str(path), settings, _KEYS, ("variants", "chosen"))
        require_keys(f"grid in {path}", settings["grid"], _GRID_KEYS)
        lists = {key: settings[key] for key in ("datasets", "candidates", "blend")}
        for key, names in (lists | {f"grid.{key}": names for key, names in settings["grid"].items()}).items():
            if not isinstance(names, list) or not all(isinstance(n, str) and _NAME.fullmatch(n) for n in names):
                raise InputError(f"{key} in {path} is {names!r}; use a list of plain names, such as [a, b]")
            if len(set(names)) < len(names):
                raise InputError(f"{key} in {path} names something twice; list a model's second setting in variants")
        plan = cls(**settings | {key: settings.get(key) or {} for key in ("variants", "chosen")})
        plan._check_variants(path)
        plan._check_lists(path)
        return plan

    def entries(self) -> list[Entry]:
        """The candidates, which run on every data set."""
        return [self._entry(name) for name in self.candidates]

    def cells(self) -> list[Entry]:
        """The cells of the grid."""
        cells = []
        for embedding, weighting, model in product(*(self.grid[key] for key in _GRID_KEYS[1:])):
            entry = self._entry(model)
            choices = entry.choices | {"features": "embedding", "embedding": embedding, "weighting": weighting}
            cells.append(replace(entry, name=f"{embedding}+{weighting}+{model}", choices=choices))
        return cells

    def entries_for(self, dataset: str) -> list[Entry]:
        return self.entries() + self.cells() * (dataset in self.grid["datasets"])

    def names_for(self, dataset: str) -> list[str]:
        """Everything that gets a row on this data set's leaderboard."""
        return [entry.name for entry in self.entries_for(dataset)] + ["blend"] * bool(self.blend)

    def _entry(self, name: str) -> Entry:
        variant = self.variants.get(name, {})
        features, _, model = variant.get("of", name).rpartition("+")
        choices = {"features": features, "model": model} if features else {"model": model}
        return Entry(name, choices, {group: variant[group] for group in _VARIANT_GROUPS if variant.get(group)})

    def _check_variants(self, path: Path) -> None:
        if not isinstance(self.variants, dict):
            raise InputError(f"variants in {path} is no mapping; write NAME: {{of: svm, model: {{C: 0.1}}}} under it")
        for name, variant in self.variants.items():
            where = f"variants.{name} in {path}"
            require_keys(where, variant, ["of"], _VARIANT_GROUPS)
            if not isinstance(variant["of"], str) or not _NAME.fullmatch(variant["of"]):
                raise InputError(f"of in {where} is {variant['of']!r}; use MODEL or FEATURES+MODEL")
            if not all(isinstance(variant.get(group) or {}, dict) for group in _VARIANT_GROUPS):
                raise InputError(f"{where} has a part that is no mapping; write settings as in model: {{C: 0.1}}")
            if name not in self.candidates + self.grid["models"]:
                raise InputError(f"{where} is never run; add {name} to candidates or to grid.models")

    def _check_lists(self, path: Path) -> None:
        for key, names, home in (
            ("grid.datasets", self.grid["datasets"], "datasets"),
            ("blend", self.blend, "candidates"),
        ):
            if strays := [name for name in names if name not in getattr(self, home)]:
                raise InputError(f"{key} in {path} names {strays[0]}, which is not in {home}; change one of the two")
        if not self.datasets or not all(map(self.entries_for, self.datasets)):
            raise InputError(f"{path} has nothing to run; give it a data set, and candidates for each data set")
        if len(self.blend) == 1:
            raise InputError(f"blend in {path} has one member; name two or more, or use []")
        for entry in self.entries():
            if "+" in entry.choices.get("features", "") or entry.name == "blend":
                raise InputError(f"candidate {entry.name} in {path} is not MODEL or FEATURES+MODEL; see grid and blend")


def check_cv(cv: Any, seed: Any) -> None:
    require_keys("cv", cv, ("folds", "stratified", "metric"))
    require_count("cv.folds", cv["folds"], 2)
    require_choice("cv.stratified", cv["stratified"], (True, False))
    require_choice("cv.metric", cv["metric"], METRICS)
    require_count("seed", seed, 0, 2**31 - 1)
