"""Study folders for the benchmarks that go through DVC."""

from pathlib import Path
from typing import Any

import yaml

from embedgrid.pipeline.dvc.study_folder import create_study
from embedgrid.runtime.settings import read_yaml


def make_study(folder: Path, plan: str, changes: dict[str, dict[str, Any]]) -> None:
    """A new study of `plan`. `changes` holds new settings for each of its YAML files."""

    def adapt(study: Path) -> None:
        for name, settings in changes.items():
            (study / name).write_text(yaml.safe_dump(read_yaml(study / name) | settings), encoding="utf-8")

    create_study(folder, plan, adapt)
