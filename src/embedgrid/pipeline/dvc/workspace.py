"""The stages' outputs in the study that is the working directory, where DVC keeps track of them."""

from pathlib import Path

from embedgrid.pipeline import layout
from embedgrid.pipeline.dvc.repair import require_whole
from embedgrid.pipeline.stages.cache import stage_key
from embedgrid.pipeline.stages.graph import Spec, Step
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import content_of, digest, is_whole, read_json, sealed_folder

# An empty file for each output that was made here, named by a digest of the output and of what it was made from.
_MADE = layout.CACHE.with_name("made")


def read_spec(name: str) -> Spec:
    try:
        return read_json(layout.SPECS / f"{name}.json")
    except FileNotFoundError:
        raise InputError(f"{Path.cwd()} has no finished study; run `dvc repro` there first") from None


def spec_of(step: Step) -> Spec:
    return read_spec(step.spec_name)


def folder_of(step: Step) -> Path:
    return step.folder(spec_of(step) if step.stage == "train" else {})


def input_folders(step: Step) -> dict[str, Path]:
    return {keyword: folder_of(needed) for keyword, needed in step.inputs(spec_of(step)).items()}


def run_step(step: Step) -> None:
    spec, inputs = spec_of(step), input_folders(step)
    require_whole(*inputs.values())
    if "hidden" in spec:
        from embedgrid.pipeline.stages.configure import study_specs

        spec = study_specs()[step.spec_name]
    with sealed_folder(folder_of(step)) as draft:
        step.function(spec, draft, **inputs)
    note_made(_mark(step))


def is_up_to_date(step: Step) -> bool:
    """Its inputs must be up to date already."""
    return is_whole(folder_of(step)) and was_made(_mark(step))


def note_made(mark: str) -> None:
    _MADE.mkdir(parents=True, exist_ok=True)
    (_MADE / mark).touch()


def was_made(mark: str) -> bool:
    return (_MADE / mark).exists()


def _mark(step: Step) -> str:
    return digest([stage_key(spec_of(step), input_folders(step)), content_of(folder_of(step))])
