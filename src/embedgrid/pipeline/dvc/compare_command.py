"""`embedgrid compare`: make or update a study of the user's file, and run it."""

import os
import re
import subprocess
import sys
import sysconfig
import unicodedata
from pathlib import Path
from typing import Any

import yaml

from embedgrid.corpora.table import Table
from embedgrid.pipeline import layout
from embedgrid.pipeline.dvc.repair import discard_torn_files
from embedgrid.pipeline.dvc.study_folder import create_study
from embedgrid.runtime.errors import InputError
from embedgrid.study.plan import Plan, read_yaml

_CHARACTER_CANDIDATE = "char_ngrams+svm"
# Character n-grams take four times the time and memory of the next dearest candidate, and add least on much data.
_MAX_BYTES_FOR_CHARACTERS = 100_000_000


def compare(data: Path, settings: dict[str, str], plan: str | None, folder: Path | None) -> int:
    """`settings` holds the table's settings that the user gave as flags. Returns the exit status."""
    folder = folder or Path(f"{_dataset_name(data.absolute())}-study")
    set_up_study(data, settings, plan, folder)
    print(f"The study is in {folder}. To change it, edit its params.yaml or conf/, and run this again.", flush=True)
    return _reproduce(folder)


def set_up_study(data: Path, settings: dict[str, str], plan: str | None, folder: Path) -> None:
    data = Path(os.path.abspath(data))  # noqa: PTH100  (a link must stay a link: its target may change)
    settings = {"path": str(data), **settings}
    name = _dataset_name(data)
    if data.is_dir() and folder.resolve().is_relative_to(data.resolve()):
        raise InputError(f"the study would lie inside {data} and be read as a class; set --out to a folder outside it")
    if folder.is_dir() and any(folder.iterdir()):
        _update(folder, name, settings, plan)
    else:
        found = _with_columns(settings)
        create_study(folder, plan or "fast", lambda study: _adapt(study, name, found))


def _dataset_name(data: Path) -> str:
    stem = unicodedata.normalize("NFKD", data.stem).encode("ascii", "ignore").decode()
    name = re.sub(r"[^\w-]+", "_", stem).strip("_-") or "data"
    return name if name[0].isalpha() and yaml.safe_load(name) == name else f"data_{name}"


def _with_columns(settings: dict[str, Any]) -> dict[str, Any]:
    table = Table(**settings).resolved()
    return settings | {"text": table.text, "label": table.label}


def _adapt(study: Path, name: str, settings: dict[str, Any]) -> None:
    config = _dataset_file(study, name)
    config.write_bytes(_dataset_file(study, "table").read_bytes())
    _set_keys(config, settings)
    with _editing(study / layout.PLAN) as plan:
        plan["datasets"][:] = [name]
        plan["grid"]["datasets"][:] = [name]
        if Table(**settings).has_text_of(_MAX_BYTES_FOR_CHARACTERS):
            print(f"The data is large, so the plan leaves out {_CHARACTER_CANDIDATE}.")
            plan["candidates"].remove(_CHARACTER_CANDIDATE)
            plan["blend"].remove(_CHARACTER_CANDIDATE)


def _update(study: Path, name: str, settings: dict[str, Any], plan: str | None) -> None:
    """Change only what this command's flags ask for."""
    config = _dataset_file(study, name)
    stored = read_yaml(config) if layout.is_study(study) and config.is_file() else {}
    known = Path(_unescaped(stored["path"])) if stored.get("path") else None
    # A file that has moved is still the study's file; another one of the same name is not.
    is_same = known and (not known.exists() or not Path(settings["path"]).exists() or known.samefile(settings["path"]))
    if not is_same or name not in Plan.read(study / layout.PLAN).datasets:
        raise InputError(f"{study} is not a study of {settings['path']}; set --out to a new folder")
    current = {key: _unescaped(value) for key, value in stored.items() if key != "_target_"}
    _with_columns(current | settings)
    if plan:
        _add_grid(study, plan)
    _set_keys(config, {key: value for key, value in settings.items() if value != current.get(key)})


def _add_grid(study: Path, plan: str) -> None:
    wanted = Plan.read(layout.TEMPLATE / "plans" / f"{plan}.yaml").grid["embeddings"]
    if not set(wanted) <= set(Plan.read(study / layout.PLAN).grid["embeddings"]):
        with _editing(study / layout.PLAN) as current:
            current["grid"]["embeddings"].extend([name for name in wanted if name not in current["grid"]["embeddings"]])


def _dataset_file(study: Path, name: str) -> Path:
    return study / layout.CONF / "dataset" / f"{name}.yaml"


def _editing(path: Path) -> Any:
    """A context that yields a YAML file's content, and writes it back with its comments."""
    from dvc.utils.serialize import modify_yaml

    return modify_yaml(path)


def _set_keys(path: Path, settings: dict[str, Any]) -> None:
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString

    if settings:
        with _editing(path) as config:
            for key, value in settings.items():
                # Quoted, so that a column named `no` stays text; escaped, so that Hydra expands no ${...} in it.
                is_text = isinstance(value, str)
                config[key] = DoubleQuotedScalarString(re.sub(r"(\\*)\$\{", r"\1\1\\${", value)) if is_text else value


def _unescaped(value: Any) -> Any:
    return re.sub(r"(\\*)\1\\\$\{", r"\1${", value) if isinstance(value, str) else value


def _reproduce(study: Path) -> int:
    discard_torn_files(study)
    # The stages call `embedgrid` from PATH, and this environment may not be activated.
    path = os.pathsep.join(
        [sysconfig.get_path("scripts"), str(Path(sys.argv[0]).parent.resolve()), os.environ.get("PATH", "")]
    )
    return subprocess.run([sys.executable, "-m", "dvc", "repro"], cwd=study, env=os.environ | {"PATH": path}).returncode
