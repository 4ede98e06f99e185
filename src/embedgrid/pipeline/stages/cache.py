"""Stage outputs kept under a digest of what made them, for the work that DVC does not drive."""

from collections.abc import Callable
from pathlib import Path

from embedgrid.pipeline import layout
from embedgrid.pipeline.stages.graph import Spec
from embedgrid.runtime.folders import build_once, content_of, digest


def stage_key(spec: Spec, inputs: dict[str, Path]) -> str:
    """A digest of all that a stage's output depends on."""
    # A candidate's spec names its own encoder, so the other encoders of a plan must not make it run again.
    return digest([spec, {name: content_of(folder) for name, folder in inputs.items() if name != "encode"}])


def entry(stage: Callable[..., None], spec: Spec, **inputs: Path) -> Path:
    """Where the stage's output for this spec and these inputs belongs."""
    return layout.CACHE / stage.__name__ / stage_key(spec, inputs)


def cached(stage: Callable[..., None], spec: Spec, **inputs: Path) -> Path:
    """The stage's output. It runs at most once, however many jobs ask together."""
    return build_once(entry(stage, spec, **inputs), lambda out: stage(spec, out, **inputs))
