"""Specs: all that a stage's output depends on, apart from its input folders. Making them checks every setting."""

import re
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import numpy as np

from embedgrid.evaluation.results import Parts
from embedgrid.features.encoders import SentenceEncoder
from embedgrid.features.word_table import WordTable
from embedgrid.pipeline.config.fingerprints import code_digest, file_digests, versions
from embedgrid.pipeline.stages.graph import Spec
from embedgrid.runtime.devices import DEVICES
from embedgrid.runtime.folders import digest
from embedgrid.runtime.secrets import without_secrets
from embedgrid.runtime.settings import require_choice
from embedgrid.study.components import build, build_candidate
from embedgrid.study.own_models import code_of
from embedgrid.study.plan import check_cv


def shared_specs(config: dict[str, Any], candidates: Iterable[Spec]) -> dict[str, Spec]:
    """Those of the stages that all candidates share, by name."""
    check_cv(config["cv"], config["seed"])
    folds = {key: config["cv"][key] for key in ("folds", "stratified")}
    encoders = {spec["encoder"]: spec["config"]["features"] for spec in candidates if spec["encoder"]}
    return {
        "cv": {"code": code_digest("split"), **folds, "seed": config["seed"]},
        "tokenizer": {"code": code_digest("tokenise"), "tokenizer": config["tokenizer"]},
        "code": {"code": code_digest("featurise")},
        "encoders": {
            "code": code_digest("encode"),
            "encoders": [{"key": key, "features": features} for key, features in encoders.items()],
            "device": config["device"] if encoders else None,
        },
    }


def source_spec(group: str, config: dict[str, Any]) -> Spec:
    """For the data set or the embedding."""
    code = code_digest("fetch" if group == "dataset" else "vectors")
    return {
        "code": code,
        group: config[group],
        "files": file_digests(build(group, config[group])),
        "seed": config["seed"],
    }


def candidate_spec(name: str, config: dict[str, Any], choices: dict[str, Any]) -> Spec:
    require_choice("device", config["device"], DEVICES)
    stand_in = WordTable([], np.zeros((0, 1), np.float32)) if config["embedding"] else None
    candidate = build_candidate(config, stand_in)
    features, model = candidate.features, candidate.model
    device = config["device"] if features.uses_device or model.uses_device else None
    return {
        "code": code_digest("train"),
        "name": name,
        "choices": {part.name: choices.get(part.name) for part in fields(Parts)},
        "config": without_secrets({key: config[key] for key in config if key != "dataset"} | {"device": device}),
        "device": candidate.pick_device(config["device"]),  # Trees and vectors from a GPU differ from a CPU's.
        "files": file_digests(features),
        "encoder": features.key if isinstance(features, SentenceEncoder) else None,
        "libraries": versions((*features.libraries, *model.libraries)) | code_of(config["model"]),
    }


def storable(spec: Spec) -> Spec:
    """DVC pushes specs to a remote, so a URL's secrets stay out. A digest stands in for its query."""
    public = without_secrets(spec)
    return spec if public == spec else public | {"hidden": digest(re.sub(r"//[^/\s]*@", "//", repr(spec)))}
