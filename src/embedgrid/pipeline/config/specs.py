"""Specs: all that a stage's output depends on, apart from its input folders. Making them checks every setting."""

from contextlib import suppress
from functools import cache
from importlib import metadata
from typing import Any

import numpy as np

from embedgrid.features.word_table import WordTable
from embedgrid.models.metrics import METRICS
from embedgrid.pipeline import layout
from embedgrid.runtime.devices import DEVICES, torch_device
from embedgrid.runtime.folders import content_digests, digest, file_digest
from embedgrid.runtime.settings import require_choice, require_count
from embedgrid.study.components import build, build_candidate
from embedgrid.study.plan import require_keys

Spec = dict[str, Any]

# Those whose version can change a result.
_LIBRARIES = ("gensim", "nltk", "numpy", "pandas", "polars", "pyarrow", "scikit-learn", "scipy", "torch", "xgboost")
_ENCODER_LIBRARIES = ("model2vec", "sentence-transformers", "transformers")


@cache
def code_digest(reporting: bool = False) -> str:
    """Of the package's source and its libraries' versions. Only the report depends on reporting/."""
    skipped = ("template",) if reporting else ("template", "reporting")
    paths = [path.relative_to(layout.PACKAGE) for path in layout.PACKAGE.rglob("*") if path.is_file()]
    sources = [path for path in paths if path.parts[0] not in skipped and "__pycache__" not in path.parts]
    return digest([{path.as_posix(): file_digest(layout.PACKAGE / path) for path in sources}, _versions(_LIBRARIES)])


def source_spec(group: str, config: dict[str, Any]) -> Spec:
    """For the data set or the embedding."""
    files = _file_digests(build(group, config[group]))
    return {"code": code_digest(), group: config[group], "files": files, "seed": config["seed"]}


def cv_spec(config: dict[str, Any]) -> Spec:
    cv = config["cv"]
    require_keys("cv", cv, ("folds", "stratified", "metric"))
    require_count("cv.folds", cv["folds"], 2)
    require_choice("cv.stratified", cv["stratified"], (True, False))
    require_choice("cv.metric", cv["metric"], METRICS)
    require_count("seed", config["seed"], 0, 2**31 - 1)
    return {"code": code_digest(), "folds": cv["folds"], "stratified": cv["stratified"], "seed": config["seed"]}


def tokenizer_spec(config: dict[str, Any]) -> Spec:
    return {"code": code_digest(), "tokenizer": config["tokenizer"]}


def candidate_spec(name: str, config: dict[str, Any], choices: dict[str, Any]) -> Spec:
    require_choice("device", config["device"], DEVICES)
    stand_in = WordTable([], np.zeros((0, 1), np.float32)) if config["embedding"] else None
    candidate = build_candidate(config, stand_in)
    if config["device"] == "cuda":
        candidate.model.pick_device("cuda")
        if candidate.features.library:
            torch_device("cuda")
    uses_device = candidate.features.library or candidate.model.library
    is_encoder = hasattr(candidate.features, "package")
    return {
        "code": code_digest(),
        "name": name,
        "choices": {
            group: choices.get(group) for group in ("tokenizer", "features", "embedding", "weighting", "model")
        },
        "config": {key: config[key] for key in config if key != "dataset"}
        | {"device": uses_device and config["device"]},
        "files": _file_digests(candidate.features),
        "libraries": _versions(_ENCODER_LIBRARIES) if is_encoder else {},
    }


def _file_digests(component: Any) -> list[str]:
    return [digest(content_digests(path)) if path.is_dir() else file_digest(path) for path in component.local_files()]


def _versions(libraries: tuple[str, ...]) -> dict[str, str]:
    versions = {}
    for library in libraries:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return versions
