"""One Hydra job: the same stages as DVC runs, through the cache."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from omegaconf import DictConfig

from embedgrid.pipeline.config.loader import resolved
from embedgrid.pipeline.stages.cache import cached, entry
from embedgrid.pipeline.sweeps.job_names import parts_name
from embedgrid.runtime.folders import CHECKSUMS, file_digest, is_whole, read_json, replacing, write_json


@dataclass(frozen=True)
class Job:
    """A resolved config, and the file that each of its groups came from."""

    config: dict[str, Any]
    choices: dict[str, Any]

    @classmethod
    def of(cls, config: DictConfig, hydra: Any) -> Self:
        return cls(resolved(config), dict(hydra.runtime.choices))

    def specs(self) -> dict[str, Any]:
        """Raises InputError for a bad setting, before any work."""
        from embedgrid.pipeline.config import specs

        return {
            "cv": specs.cv_spec(self.config),
            # Under a name that no override shapes, so that every sweep finds the same result in the cache.
            "candidate": specs.candidate_spec(parts_name(self.choices), self.config, self.choices),
            "dataset": specs.source_spec("dataset", self.config) | {"name": self.choices["dataset"]},
            "tokenizer": specs.tokenizer_spec(self.config),
            "embedding": self.config["embedding"] and specs.source_spec("embedding", self.config),
            "code": {"code": specs.code_digest()},
        }

    def run(self, name: str, folder: Path) -> dict[str, Any]:
        """Put the result in `folder`. Returns its CV score, its corpus, and whether it was finished already."""
        from embedgrid.pipeline.stages import prepare, train

        specs = self.specs()
        inputs = {"corpus": cached(prepare.fetch, specs["dataset"])}
        inputs["folds"] = cached(prepare.split, specs["cv"], corpus=inputs["corpus"])
        inputs["tokens"] = cached(prepare.tokenise, specs["tokenizer"], corpus=inputs["corpus"])
        inputs["features"] = cached(prepare.featurise, specs["code"], tokens=inputs["tokens"])
        if specs["embedding"]:
            inputs["vectors"] = cached(prepare.vectors, specs["embedding"], tokens=inputs["tokens"])
        result = entry(train.train, specs["candidate"], **inputs)
        if not (reused := is_whole(result)):
            cached(train.train, specs["candidate"], **inputs)

        fields = _hand_over(result, folder, name)
        if "pca_search" in fields:
            from embedgrid.reporting.pca_plot import draw_pca_search

            draw_pca_search(fields["pca_search"], folder / "pca.png")
        return {"score": fields[f"cv_{fields['metric']}"], "corpus": inputs["corpus"].as_posix(), "reused": reused}


def _hand_over(result: Path, folder: Path, name: str) -> dict[str, Any]:
    """result.json comes after the model, so a folder that has it is complete."""
    (folder / "result.json").unlink(missing_ok=True)
    shutil.copytree(
        result,
        folder,
        ignore=lambda parent, _: ["result.json", CHECKSUMS] if Path(parent) == result else [],
        copy_function=_link_or_copy,
        dirs_exist_ok=True,
    )
    fields = read_json(result / "result.json") | {"candidate": name}
    with replacing(folder / "result.json") as draft:
        write_json(draft, fields)
        write_json(folder / CHECKSUMS, read_json(result / CHECKSUMS) | {"result.json": file_digest(draft)})
    return fields


def _link_or_copy(source: str, target: str) -> None:
    """A model can be large, and a sweep has one for each job."""
    Path(target).unlink(missing_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
