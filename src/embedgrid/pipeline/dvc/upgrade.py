"""Bring a study folder of an earlier format up to date, keeping whatever its user has changed."""

import shutil
import sys
from pathlib import Path

from embedgrid.pipeline import layout
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.settings import read_yaml
from embedgrid.study.templates import TEMPLATE

STUDY_FORMAT = 2

_FORMAT_1_MINILM = {
    "_target_": "embedgrid.features.sentences.Transformer",
    "source": "sentence-transformers/all-MiniLM-L6-v2",
}


def upgrade_study(study: Path) -> bool:
    """Whether there was anything to do. dvc.yaml goes last, so an upgrade that is interrupted starts again."""
    pipeline = study / "dvc.yaml"
    found = read_yaml(pipeline)["stages"]["configure"].get("meta", {}).get("format", 1)
    if found > STUDY_FORMAT:
        raise InputError(f"this study has format {found}, and this embedgrid reads up to {STUDY_FORMAT}; upgrade it")
    if found == STUDY_FORMAT:
        return False
    _add_settings(study)
    _add_stages(pipeline)
    print("Upgraded this study: dvc.yaml has new stages, and conf/ has new files.", file=sys.stderr)
    return True


def _add_settings(study: Path) -> None:
    minilm = study / layout.CONF / "features" / "minilm.yaml"
    if minilm.is_file() and read_yaml(minilm) == _FORMAT_1_MINILM:
        minilm.unlink()
    for shipped in (TEMPLATE / layout.CONF).rglob("*.yaml"):
        if not (own := study / shipped.relative_to(TEMPLATE)).exists():
            own.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(shipped, own)


def _add_stages(pipeline: Path) -> None:
    from embedgrid.pipeline.dvc.yaml_edits import editing, read_with_comments

    shipped = read_with_comments(TEMPLATE / "dvc.yaml")["stages"]
    with editing(pipeline) as content:
        stages = content["stages"]
        for place, (name, stage) in enumerate(shipped.items()):
            if name not in stages:
                stages.insert(min(place, len(stages)), name, stage)
            own, wanted = (each.get("do", each) for each in (stages[name], stage))
            own.setdefault("deps", []).extend([path for path in wanted["deps"] if path not in own["deps"]])
        outputs = stages["report"].setdefault("outs", [])
        # DVC lets an output be a path, or a mapping from its path to its options.
        listed = {path for output in outputs for path in ([output] if isinstance(output, str) else output)}
        outputs.extend(path for path in shipped["report"]["outs"] if path not in listed)
        stages["configure"].update({key: shipped["configure"][key] for key in ("outs", "meta")})
