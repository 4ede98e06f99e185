"""Digests of what lies outside a study and can change its results: the code, the libraries and the user's files."""

from collections.abc import Iterable
from functools import cache
from importlib import metadata
from typing import Any

from embedgrid.pipeline.stages.graph import STAGES
from embedgrid.runtime.folders import content_digests, digest, file_digest
from embedgrid.study.templates import PACKAGE

_ALWAYS_USED = ("runtime", "storage")


@cache
def code_digest(stage: str) -> str:
    """Of the packages that a stage uses, its own file, and its libraries' versions."""
    declared = STAGES[stage]
    packages = [package_digest(package) for package in (*_ALWAYS_USED, *declared.packages)]
    own_file = file_digest(PACKAGE / "pipeline" / "stages" / f"{declared.module}.py")
    return digest([packages, own_file, versions(declared.libraries)])


@cache
def package_digest(package: str) -> str:
    paths = (path for path in (PACKAGE / package).rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return digest({path.relative_to(PACKAGE).as_posix(): file_digest(path) for path in paths})


def versions(libraries: Iterable[str]) -> dict[str, str | None]:
    return {library: _version(library) for library in libraries}


def file_digests(component: Any) -> list[str]:
    return [digest(content_digests(path)) if path.is_dir() else file_digest(path) for path in component.local_files()]


@cache
def _version(library: str) -> str | None:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return None
