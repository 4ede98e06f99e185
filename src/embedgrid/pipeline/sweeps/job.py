"""One Hydra job: the same stages as DVC runs, through the cache."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from omegaconf import DictConfig

from embedgrid.pipeline.config.loader import resolved
from embedgrid.pipeline.stages.cache import cached, entry
from embedgrid.pipeline.stages.graph import Spec, Step, steps_for
from embedgrid.pipeline.sweeps.job_names import parts_name
from embedgrid.runtime.folders import CHECKSUMS, file_digest, is_whole, read_json, remove, replacing, write_json


@dataclass(frozen=True)
class Job:
    """A resolved config, and the file that each of its groups came from."""

    config: dict[str, Any]
    choices: dict[str, Any]

    @classmethod
    def of(cls, config: DictConfig, hydra: Any) -> Self:
        return cls(resolved(config), dict(hydra.runtime.choices))

    def specs(self) -> dict[str, Spec]:
        """By name. Raises InputError for a bad setting, before any work."""
        from embedgrid.pipeline.config import specs
        from embedgrid.pipeline.config.fingerprints import code_digest

        # Under a name that no override shapes, so that every sweep finds the same result in the cache.
        name, dataset = parts_name(self.choices), self.choices["dataset"]
        specs.shared_specs(self.config, [])
        candidate = specs.candidate_spec(name, self.config, self.choices)
        found = specs.shared_specs(self.config, [candidate]) | {
            f"candidate/{name}": candidate,
            f"dataset/{dataset}": specs.source_spec("dataset", self.config) | {"name": dataset},
            f"refit/{dataset}": {"code": code_digest("refit"), "results": [name]},
        }
        if self.config["embedding"]:
            found[f"embedding/{self.choices['embedding']}"] = specs.source_spec("embedding", self.config)
        return found

    def library(self) -> str | None:
        """torch or xgboost, if it uses one. They cannot safely share a process."""
        used = self.specs()[f"candidate/{parts_name(self.choices)}"]["libraries"]
        return next((library for library in ("torch", "xgboost") if library in used), None)

    def run(self, name: str, folder: Path) -> dict[str, Any]:
        """Put the result in `folder`. Returns its CV score, its corpus, and whether it was finished already."""
        specs, reused = self.specs(), False
        made: dict[str, Path] = {}
        for step in steps_for([Step("refit", self.choices["dataset"])], lambda step: specs[step.spec_name]):
            spec = specs[step.spec_name]
            inputs = {keyword: made[needed.stage] for keyword, needed in step.inputs(spec).items()}
            reused |= step.stage == "train" and is_whole(entry(step.function, spec, **inputs))
            made[step.stage] = cached(step.function, spec, **inputs)

        fields = _hand_over(made, folder, name)
        if fields["pca_search"]:
            from embedgrid.reporting.pca_plot import draw_pca_search

            draw_pca_search(fields["pca_search"], folder / "pca.png")
        return {"score": fields[f"cv_{fields['metric']}"], "corpus": made["fetch"].as_posix(), "reused": reused}


def _hand_over(made: dict[str, Path], folder: Path, name: str) -> dict[str, Any]:
    """result.json comes after the model, so a folder that has it is complete."""
    from embedgrid.storage.files import listed_files

    (folder / "result.json").unlink(missing_ok=True)
    remove(folder / "model")
    (folder / "model").mkdir(parents=True)
    files = {f"model/{file}": path for file, path in listed_files(made["refit"] / "model", [made["encode"]]).items()}
    files["validation.npz"] = made["train"] / "validation.npz"
    for file, path in files.items():
        _link_or_copy(path, folder / file)
    fields = read_json(made["train"] / "result.json") | {"candidate": name}
    with replacing(folder / "result.json") as draft:
        write_json(draft, fields)
        checksums = {file: file_digest(path) for file, path in (files | {"result.json": draft}).items()}
        write_json(folder / CHECKSUMS, checksums)
    return fields


def _link_or_copy(source: Path, target: Path) -> None:
    """A model can be large, and a sweep has one for each job."""
    target.unlink(missing_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
