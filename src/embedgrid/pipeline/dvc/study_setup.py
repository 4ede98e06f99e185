"""Make or update the study of a user's table: its data set's file, and its plan."""

import re
import shutil
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from embedgrid.corpora.corpus import build_corpus
from embedgrid.corpora.labelled_rows import bytes_of_text
from embedgrid.corpora.source_rows import SourceRows
from embedgrid.corpora.table import Table
from embedgrid.pipeline import layout
from embedgrid.pipeline.dvc.study_folder import create_study
from embedgrid.pipeline.dvc.upgrade import upgrade_study
from embedgrid.pipeline.dvc.yaml_edits import editing, escaped, unescaped
from embedgrid.runtime.devices import DEVICES
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import digest, replacing
from embedgrid.runtime.settings import read_yaml, require_choice
from embedgrid.study import plan_choice
from embedgrid.study.plan import Plan, check_cv
from embedgrid.study.templates import TEMPLATE

_CHECKED_WHOLE_BYTES = 20_000_000
_KEPT_DATA = Path("data", "source")


@dataclass(frozen=True)
class Request:
    """What the user asked `compare` for. Whatever is not given stays as the study has it."""

    data: Path
    table: dict[str, Any] = field(default_factory=dict)  # Settings of `Table`.
    plan: str | None = None
    changes: dict[str, Any] = field(default_factory=dict)  # A metric, folds, a seed or a device.
    is_temporary: bool = False  # Whether the study must keep a copy of the data, as for a table in memory.

    @property
    def dataset(self) -> str:
        stem = unicodedata.normalize("NFKD", self.data.stem).encode("ascii", "ignore").decode()
        name = re.sub(r"[^\w-]+", "_", stem).strip("_-") or "data"
        return name if name[0].isalpha() and yaml.safe_load(name) == name else f"data_{name}"


def set_up_study(request: Request, folder: Path) -> None:
    """Bad data or settings are refused before anything is written."""
    if request.data.is_dir() and folder.resolve().is_relative_to(request.data.resolve()):
        raise InputError(f"the study would lie inside {request.data} and be read as a class; set --out outside it")
    require_choice("plan", request.plan or "auto", plan_choice.PLANS)
    require_choice("device", request.changes.get("device", "auto"), DEVICES)
    if folder.is_dir() and any(folder.iterdir()):
        _update(request, folder)
        return
    settings, rows = _look_at({"path": str(request.data), **request.table})
    name = request.plan or "auto"

    def adapt(study: Path) -> None:
        config = _dataset_file(study, request.dataset)
        config.write_bytes(_dataset_file(study, "table").read_bytes())
        _write_settings(config, settings | _keep_data(request, study))
        _write_plan(study, request, name, rows, is_edited=False)

    create_study(folder, plan_choice.base_plan(name), adapt)


def _update(request: Request, study: Path) -> None:
    config = _dataset_file(study, request.dataset)
    stored = read_yaml(config) if layout.is_study(study) and config.is_file() else {}
    known = study / unescaped(stored["path"]) if stored.get("path") else None
    # A file that has moved is still the study's file; another one of the same name is not.
    is_same = known and (not known.exists() or not request.data.exists() or known.samefile(request.data))
    if request.is_temporary:
        is_same = known and known.parent == study / _KEPT_DATA
    if not is_same or request.dataset not in (plan := Plan.read(study / layout.PLAN)).datasets:
        raise InputError(f"{study} is not a study of {request.data}; set --out to a new folder")
    current = {key: unescaped(value) for key, value in stored.items() if key != "_target_"}
    settings, rows = _look_at(current | {"path": str(request.data), **request.table})
    upgrade_study(study)
    is_edited = plan.chosen.get("digest") != _candidates_digest(plan)
    _write_plan(study, request, request.plan or (None if is_edited else plan.chosen["plan"]), rows, is_edited)
    settings |= _keep_data(request, study)
    _write_settings(config, {key: value for key, value in settings.items() if value != current.get(key)})


def _keep_data(request: Request, study: Path) -> dict[str, str]:
    """The setting that points to the study's own copy of the data, if it needs one."""
    if not request.is_temporary:
        return {}
    with replacing(study / _KEPT_DATA) as draft:
        draft.mkdir()
        shutil.move(request.data, draft)
    return {"path": (_KEPT_DATA / request.data.name).as_posix()}


def _look_at(settings: dict[str, Any]) -> tuple[dict[str, Any], SourceRows]:
    """The settings with the columns named, and as many of the rows as the choice of a plan needs."""
    rows = Table(**settings).read(enough_bytes=plan_choice.MAX_BYTES_FOR_CHARACTERS)
    if bytes_of_text(rows.train) < _CHECKED_WHOLE_BYTES:
        build_corpus(rows, seed=0)
    return settings | rows.chosen_settings(), rows


def _write_plan(study: Path, request: Request, name: str | None, rows: SourceRows, is_edited: bool) -> None:
    """A plan that the user has not edited is chosen afresh. To one that was edited, `name` only adds."""
    with editing(study / layout.PLAN) as plan:
        plan["cv"].update({key: value for key, value in request.changes.items() if key in plan["cv"]})
        plan["seed"] = request.changes.get("seed", plan["seed"])
        check_cv(dict(plan["cv"]), plan["seed"])
        chosen = plan_choice.choose_plan(name, request.dataset, rows, study, plan["candidates"]) if name else None
        if chosen and is_edited:
            _add_to(plan, chosen)
        elif chosen:
            for key in ("datasets", "candidates", "blend"):
                _replace_items(plan[key], getattr(chosen, key))
            for key, names in chosen.grid.items():
                _replace_items(plan["grid"][key], names)
            if "chosen" not in plan:
                comment = "\nWritten by `compare`, which chooses the candidates again until you edit them."
                plan.yaml_set_comment_before_after_key("chosen", before=comment)
            plan["chosen"] = chosen.chosen | {"digest": escaped(_candidates_digest(chosen))}
    if "device" in request.changes:
        _write_settings(study / layout.CONF / "config.yaml", {"device": request.changes["device"]})


def _add_to(plan: Any, chosen: Plan) -> None:
    base = Plan.read(TEMPLATE / "plans" / "fast.yaml")
    encoders = [name for name in chosen.blend if name not in base.blend]
    for names, wanted in (
        (plan["candidates"], encoders),
        (plan["blend"], encoders if plan["blend"] else []),
        (plan["grid"]["embeddings"], chosen.grid["embeddings"]),
    ):
        names.extend([name for name in wanted if name not in names])


def _replace_items(names: Any, wanted: list[str]) -> None:
    """Item by item, which keeps the comments around the list."""
    if not names:
        names.fa.set_flow_style()
    for name in [name for name in names if name not in wanted]:
        names.remove(name)
    for place, name in enumerate(wanted):
        if name not in names:
            # In a list of lines, the last item holds the comment that follows, so it stays last.
            names.insert(place if names.fa.flow_style() else min(place, len(names) - 1), name)


def _candidates_digest(plan: Plan) -> str:
    return digest([sorted(names) for names in (plan.datasets, plan.candidates, plan.blend, *plan.grid.values())])


def _dataset_file(study: Path, name: str) -> Path:
    return study / layout.CONF / "dataset" / f"{name}.yaml"


def _write_settings(path: Path, settings: dict[str, Any]) -> None:
    with editing(path) as config:
        config.update({key: escaped(value) for key, value in settings.items()})
