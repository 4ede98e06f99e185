"""One Hydra job: the same stages as DVC runs, through the cache."""

import os
import shutil
import traceback
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from embedgrid.pipeline.components import UnsuitedError
from embedgrid.pipeline.composing import GROUPS, resolved
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import read_json, replacing, write_json

STATE = "state.json"


def job(config: DictConfig) -> float:
    """Return the CV score, for sweepers that optimise. In a sweep, a failure is recorded and stops no other job."""
    hydra = HydraConfig.get()
    folder, choices = Path(hydra.runtime.output_dir), dict(hydra.runtime.choices)
    state: dict[str, Any] = {"candidate": candidate_name(choices, list(hydra.overrides.task))}
    try:
        state |= {"state": "done", **_run(state["candidate"], resolved(config), choices, folder)}
    except Exception as error:
        if hydra.mode != RunMode.MULTIRUN:
            raise
        if not isinstance(error, InputError):
            traceback.print_exc()
        state |= {
            "state": "skipped" if isinstance(error, UnsuitedError) else "failed",
            "reason": str(error) or repr(error),
        }
    with replacing(folder / STATE) as draft:
        write_json(draft, state)
    return float(state.get("score", "nan"))


def candidate_name(choices: dict[str, Any], overrides: list[str]) -> str:
    """As a plan would name the candidate, followed by any other overrides."""
    given = {override.split("=")[0].lstrip("+~"): override.lstrip("+") for override in overrides}
    features = choices["features"] if "features" in given and not choices["weighting"] else None
    parts = [choices["embedding"], choices["weighting"], features, choices["model"]]
    named = (set(GROUPS) - {"tokenizer"}) | {"device"}
    rest = [text for key, text in given.items() if key not in named and key.split(".")[-1] not in ("path", "url")]
    return " ".join(["+".join(part for part in parts if part), *rest])


def _run(name: str, config: dict[str, Any], choices: dict[str, Any], folder: Path) -> dict[str, Any]:
    from embedgrid.pipeline import preparing, specs, training
    from embedgrid.pipeline.cache import cached

    # Every spec is made first, so that a bad setting is refused before any work.
    cv, candidate = specs.cv_spec(config), specs.candidate_spec(name, config, choices)
    dataset = specs.source_spec("dataset", config) | {"name": choices["dataset"]}
    embedding = config["embedding"] and specs.source_spec("embedding", config)

    inputs = {"corpus": cached(preparing.fetch, dataset)}
    inputs["folds"] = cached(preparing.split, cv, corpus=inputs["corpus"])
    inputs["tokens"] = cached(preparing.tokenise, specs.tokenizer_spec(config), corpus=inputs["corpus"])
    inputs["features"] = cached(preparing.featurise, {"code": specs.code_digest()}, tokens=inputs["tokens"])
    if embedding:
        inputs["vectors"] = cached(preparing.vectors, embedding, tokens=inputs["tokens"])
    result = cached(training.train, candidate, **inputs)

    shutil.copytree(result, folder, copy_function=_link_or_copy, dirs_exist_ok=True)
    fields = read_json(result / "result.json")
    if "pca_search" in fields:
        from embedgrid.reporting.pca_plot import draw_pca_search

        draw_pca_search(fields["pca_search"], folder / "pca.png")
    return {"score": fields[f"cv_{fields['metric']}"], "corpus": inputs["corpus"].as_posix()}


def _link_or_copy(source: str, target: str) -> None:
    """A model can be large, and a sweep has one for each job."""
    Path(target).unlink(missing_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
