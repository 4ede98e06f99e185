"""Models from outside the package: any scikit-learn classifier, or a class in a file of the user's."""

import inspect
import sys
import sysconfig
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import file_digest
from embedgrid.runtime.imports import importing_from


def outside_class(target: str) -> type:
    module, _, name = target.rpartition(".")
    try:
        with importing_from(Path()):
            kind = getattr(import_module(module), name)
    except Exception as error:  # The user's file may raise anything.
        reason = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        raise InputError(
            f"cannot import {target} ({reason}); install its package, or put its file in the study or beside it"
        ) from None
    if not isinstance(kind, type):
        raise InputError(f"{target} is not a class; name a classifier, such as sklearn.svm.LinearSVC")
    return kind


def build_classifier(config: dict[str, Any]) -> Any:
    """Its settings may name further classes with `_target_`, as the steps of a pipeline do."""
    kind = outside_class(config["_target_"])
    if not (hasattr(kind, "fit") and hasattr(kind, "predict")):
        raise InputError(f"model._target_ is {config['_target_']}; name a class with the methods fit and predict")
    return _built(config)


def code_of(config: Any) -> dict[str, str]:
    """What to fingerprint for the outside classes in a config: a package's version, or the user's own files."""
    code = {}
    for target in _outside_targets(config):
        module = sys.modules[outside_class(target).__module__]
        package = sys.modules[module.__name__.partition(".")[0]]
        code[package.__name__] = str(getattr(package, "__version__", ""))
        code |= {name: file_digest(path) for name, path in _own_files(module, set())}
    return code


def _built(value: Any) -> Any:
    if isinstance(value, list):
        return [_built(item) for item in value]
    if not isinstance(value, dict):
        return value
    settings = {key: _built(item) for key, item in value.items() if key != "_target_"}
    if "_target_" not in value:
        return settings
    kind = outside_class(value["_target_"])
    # YAML has no tuples, and scikit-learn insists on them where they are the default.
    defaults = {name: parameter.default for name, parameter in inspect.signature(kind).parameters.items()}
    for key, item in settings.items():
        if isinstance(item, list) and isinstance(defaults.get(key), tuple):
            settings[key] = tuple(item)
    try:
        return kind(**settings)
    except (TypeError, ValueError) as error:
        raise InputError(f"model: {error}; its settings are {', '.join(defaults)}") from None


def _outside_targets(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and not str(value.get("_target_", "embedgrid.")).startswith("embedgrid."):
        yield value["_target_"]
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _outside_targets(item)


def _own_files(module: Any, seen: set[str]) -> Iterator[tuple[str, Path]]:
    """The module's file and those that it imports from, unless they are installed or part of Python."""
    file = getattr(module, "__file__", None)
    if not file or module.__name__ in seen or module.__name__.partition(".")[0] == "embedgrid":
        return
    if "site-packages" in Path(file).parts or Path(file).is_relative_to(sysconfig.get_path("stdlib")):
        return
    seen.add(module.__name__)
    yield module.__name__, Path(file)
    for name in _imported_names(Path(file), module.__package__):
        yield from _own_files(sys.modules.get(name), seen)


def _imported_names(file: Path, package: str | None) -> Iterator[str]:
    import ast
    from importlib.util import resolve_name

    for node in ast.walk(ast.parse(file.read_bytes())) if file.suffix == ".py" else ():
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (source, *(f"{source}.{alias.name}" for alias in node.names))
