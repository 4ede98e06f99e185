"""dvc.yaml says what stages/graph.py says, and each stage depends on the code that it uses."""

import shutil
import sys
from pathlib import Path

import grimp
import pytest
import yaml
from studies import run

from embedgrid.pipeline.stages.graph import STAGES, Step
from embedgrid.study.templates import PACKAGE, TEMPLATE

CELL = "glove+sif+xgboost"
VALUES = {"item": "news", "item.dataset": "news", "item.candidate": "svm"}
VALUES |= dict(zip(("item.embedding", "item.weighting", "item.model"), CELL.split("+"), strict=True))
SPECS = {CELL: {"choices": {"embedding": "glove"}}, "blend": {"results": ["svm"]}}
SPECS["refit"] = {"results": ["svm", "blend", CELL]}


def dvc_stages():
    text = (TEMPLATE / "dvc.yaml").read_text(encoding="utf-8")
    for name, value in VALUES.items():
        text = text.replace(f"${{{name}}}", value)
    return [stage.get("do", stage) for stage in yaml.safe_load(text)["stages"].values()]


def spec_of(step):
    return SPECS.get(step.name or step.stage, {})


def test_dvc_yaml_has_every_stage_with_its_spec_inputs_and_output():
    found = set()
    for stage in dvc_stages():
        _, _, name, *arguments = stage["cmd"].split()
        if name not in STAGES:
            assert name in ("configure", "report", "publish")
            continue
        step, deps = Step(name, *arguments), list(map(Path, stage["deps"]))
        found.add(name)
        assert stage["outs"] == [step.folder(spec_of(step)).as_posix()]
        inputs = [needed.folder(spec_of(needed)) for needed in step.inputs(spec_of(step)).values()]
        assert deps[0] == Path(f"data/specs/{step.spec_name}.json")
        pairs = {(dep, each) for dep in deps for each in inputs if dep.is_relative_to(each) or each.is_relative_to(dep)}
        assert ({dep for dep, _ in pairs}, {each for _, each in pairs}) == (set(deps[1:]), set(inputs))
    assert found == set(STAGES)


def test_the_training_stages_depend_on_every_package_that_can_change_a_result():
    graph = grimp.build_graph("embedgrid", cache_dir=None, exclude_type_checking_imports=True)
    used = {module.split(".")[1] for module in graph.find_upstream_modules("embedgrid.pipeline.stages.train")}
    assert used - {"runtime", "storage", "pipeline"} <= set(STAGES["train"].packages)


@pytest.mark.parametrize(
    ("edited", "affected"),
    [("cli.py", set()), ("reporting/page.py", set()), ("models/svm.py", {"train", "blend", "refit"})],
)
def test_an_edit_changes_only_the_digests_of_the_stages_that_use_it(edited, affected, tmp_path):
    from embedgrid.pipeline.config.fingerprints import code_digest

    copy = shutil.copytree(PACKAGE, tmp_path / "embedgrid", ignore=shutil.ignore_patterns("__pycache__"))
    with (copy / edited).open("a") as file:
        file.write("# Edited.\n")
    script = "from embedgrid.pipeline.config.fingerprints import *; print(*map(code_digest, STAGES))"
    after = run(tmp_path, sys.executable, "-c", script, env={"PYTHONPATH": str(tmp_path)}).split()
    assert {stage for stage, digest in zip(STAGES, after, strict=True) if digest != code_digest(stage)} == affected
