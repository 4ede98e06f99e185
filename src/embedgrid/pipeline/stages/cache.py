"""Stage outputs kept under a digest of what made them, for the work that DVC does not drive."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from embedgrid.pipeline import layout
from embedgrid.runtime.folders import build_once, content_of, digest


def entry(stage: Callable[..., None], spec: dict[str, Any], **inputs: Path) -> Path:
    """Where the stage's output for this spec and these inputs belongs."""
    key = digest([spec, {name: content_of(folder) for name, folder in inputs.items()}])
    return layout.CACHE / stage.__name__ / key


def cached(stage: Callable[..., None], spec: dict[str, Any], **inputs: Path) -> Path:
    """The stage's output. It runs at most once, however many jobs ask together."""
    return build_once(entry(stage, spec, **inputs), lambda out: stage(spec, out, **inputs))
