"""The first stage: check the whole plan, and write the spec of every other stage."""

import sys
from pathlib import Path
from typing import Any

from embedgrid.pipeline import layout
from embedgrid.pipeline.config import specs
from embedgrid.pipeline.config.fingerprints import code_digest, package_digest
from embedgrid.pipeline.config.loader import compose_all, compose_candidates, open_study
from embedgrid.pipeline.stages.graph import Spec
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import digest, is_whole, read_json, sealed_folder, write_json
from embedgrid.study.components import build
from embedgrid.study.plan import Plan


def configure() -> None:
    files = study_specs()
    with sealed_folder(layout.SPECS) as folder:
        for name, spec in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            write_json(folder / f"{name}.json", specs.storable(spec))
    for dataset in files["report"]["rows"]:
        # DVC's blend stage depends on this folder, even in a plan that has only a grid.
        Path("data", "results", dataset, "candidates").mkdir(parents=True, exist_ok=True)


def study_specs() -> dict[str, Spec]:
    """Those of the study in the working directory, by name."""
    plan, conf = open_study()
    entries = plan.entries() + plan.cells()
    composed = compose_candidates(conf, [entry.choices for entry in entries])
    composed += compose_all(conf, [{"dataset": name} for name in plan.datasets[1:]])
    first = composed[0][0]
    specs.shared_specs(first, [])  # A bad seed or cv is no fault of the first candidate.
    candidates, files = {}, {}
    for entry, (config, choices) in zip(entries, composed, strict=False):
        try:
            if config["embedding"] and entry.name in plan.candidates:
                raise InputError(f"it needs word vectors; add its model to grid.models in {layout.PLAN} instead")
            candidates[f"candidate/{entry.name}"] = specs.candidate_spec(entry.name, entry.applied_to(config), choices)
        except InputError as error:
            raise InputError(f"candidate {entry.name}: {error}") from None
        if config["embedding"] and (name := f"embedding/{choices['embedding']}") not in files:
            files[name] = _source_spec(name, config)
    for name, (config, _) in zip(plan.datasets, [composed[0], *composed[len(entries) :]], strict=True):
        files[f"dataset/{name}"] = _source_spec(f"dataset/{name}", config) | {"name": name}
        files[f"refit/{name}"] = {"code": code_digest("refit"), "results": plan.names_for(name)}
    files["report"] = _report_spec(plan, files)
    files["blend"] = {"code": code_digest("blend"), "results": plan.blend}
    return files | candidates | specs.shared_specs(first, candidates.values())


def _report_spec(plan: Plan, sources: dict[str, Spec]) -> Spec:
    return {
        "code": digest([code_digest("refit"), package_digest("reporting")]),
        "rows": {dataset: plan.names_for(dataset) for dataset in plan.datasets},
        "files": [sources[f"dataset/{dataset}"]["files"] for dataset in plan.datasets],
        "variants": [name for d in plan.datasets for name in plan.names_for(d) if name.split("+")[-1] in plan.variants],
        "notes": plan.chosen.get("notes", []),
        "cautions": plan.chosen.get("cautions", []),
    }


def _source_spec(name: str, config: dict[str, Any]) -> Spec:
    """After `dvc pull`, a colleague has the stages' outputs but not the source files. The last spec then stands."""
    group = name.partition("/")[0]
    build(group, config[group])
    try:
        return specs.source_spec(group, config)
    except InputError as error:
        paths = [Path(path).expanduser() for key in ("path", "test") if (path := config[group].get(key))]
        if all(path.exists() for path in paths):
            raise
        stored = layout.SPECS / f"{name}.json"
        earlier = read_json(stored) if is_whole(layout.SPECS) and stored.is_file() else {}
        missing = next(path for path in paths if not path.exists())
        if (earlier.get(group), earlier.get("seed")) != (config[group], config["seed"]):
            raise InputError(
                f"{missing} does not exist: correct its path in conf/{name}.yaml. "
                "Without the file, a study runs only after `dvc pull`, with the same seed and source settings."
            ) from error
        print(f"{missing} is not on this machine, so the study keeps what it last read from it.", file=sys.stderr)
        return earlier
