"""From a resolved config to the objects that it names."""

import dataclasses
from importlib import import_module
from typing import TYPE_CHECKING, Any

from embedgrid.runtime.errors import InputError, UnsuitedError
from embedgrid.runtime.settings import require_keys
from embedgrid.study.own_models import build_classifier, outside_class

if TYPE_CHECKING:
    from embedgrid.models.candidate import Candidate


def build(group: str, config: dict[str, Any], **parts: Any) -> Any:
    """Like Hydra's `instantiate`, without its import time, and with errors that name the setting."""
    kind = component_class(group, config)
    if kind.__module__ == "embedgrid.models.scikit_learn":
        return kind.of(build_classifier(config))
    settings = {key: value for key, value in config.items() if key != "_target_"}
    fields = [field for field in dataclasses.fields(kind) if field.init and field.name not in parts]
    required = [f.name for f in fields if f.default is dataclasses.MISSING and f.default_factory is dataclasses.MISSING]
    require_keys(group, settings, required, [field.name for field in fields if field.name not in required])
    try:
        return kind(**settings, **parts)
    except InputError as error:
        raise InputError(f"{group}: {error}") from None


def component_class(group: str, config: dict[str, Any]) -> Any:
    target = str(config.get("_target_"))
    module, _, name = target.rpartition(".")
    if group == "model" and not module.startswith("embedgrid."):
        from embedgrid.models.base import Model
        from embedgrid.models.scikit_learn import ScikitLearn

        return own if issubclass(own := outside_class(target), Model) else ScikitLearn
    try:
        kind = getattr(import_module(module), name) if module.startswith("embedgrid.") else None
    except (ModuleNotFoundError, AttributeError):
        kind = None
    if not dataclasses.is_dataclass(kind):
        raise InputError(f"{group}._target_ is {target}; name a component class inside the embedgrid package")
    return kind


def build_candidate(config: dict[str, Any], vectors: Any) -> "Candidate":
    """`vectors` is the table that `config["embedding"]` gave, if there is one."""
    from embedgrid.models.candidate import Candidate

    model, tokenizer = build("model", config["model"]), build("tokenizer", config["tokenizer"])
    if not config.get("features"):
        raise InputError("no features are chosen; set features, such as features=tfidf")
    offered = {"vectors": vectors, "weighting": config["weighting"] and build("weighting", config["weighting"])}
    takes = {field.name for field in dataclasses.fields(component_class("features", config["features"]))}
    # N-gram features have a `weighting` of their own, which their config sets.
    parts = {name: part for name, part in offered.items() if name in takes and name not in config["features"]}
    features = build("features", config["features"], **parts)
    features.device = config["device"] or "cpu"
    try:
        if "weighting" in parts and any(part is None for part in parts.values()):
            raise InputError("features=embedding needs both an embedding and a weighting; choose them")
        if any(part is not None and name not in parts for name, part in offered.items()):
            _refuse_unused_vectors(model, offered)
        return Candidate.on_text(tokenizer, features, model)
    except InputError as error:
        raise UnsuitedError(str(error)) from None


def _refuse_unused_vectors(model: Any, offered: dict[str, Any]) -> None:
    from embedgrid.features.embedding import PooledVectors

    model.check(PooledVectors(**offered))  # The model's own objection says more, if it has one.
    raise InputError("embedding and weighting have no effect on these features; drop them, or use features=embedding")
