"""Bad settings are refused by the first stage, in a line that says what to change."""

import shutil
from dataclasses import replace

import pytest
from studies import edit_yaml, make_study, run

from embedgrid import InputError
from embedgrid.pipeline.config import specs
from embedgrid.pipeline.config.loader import compose_all, compose_candidates, open_study
from embedgrid.pipeline.stages.configure import configure
from embedgrid.study.plan import Plan
from embedgrid.study.templates import TEMPLATE, shipped_config


@pytest.fixture
def study(tmp_path, monkeypatch):
    study = make_study(tmp_path, ["naive_bayes"], embeddings=["glove_local"])
    monkeypatch.chdir(study)
    return study


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("params.yaml", {"candidates": ["naive_bays"]}, "did you mean naive_bayes"),
        ("params.yaml", {"candidates": ["embedding+naive_bayes"]}, "grid.models"),
        ("params.yaml", {"candidates": ["tfidf+cbow"]}, "features=first_tokens"),
        ("params.yaml", {"candidates": ["svm; rm x"]}, "plain names"),
        ("params.yaml", {"variants": {"strict": {"of": "svm"}}}, "never run"),
        ("params.yaml", {"candidates": ["v"], "variants": {"v": {"of": "svm", "model": {"c": 1}}}}, "no setting 'c'"),
        ("params.yaml", {"blend": ["svm", "nbsvm"]}, "not in candidates"),
        ("params.yaml", {"device": "cpu"}, "no setting 'device'"),
        ("params.yaml", {"cv": {"folds": 1, "stratified": True, "metric": "accuracy"}}, "2 or more"),
        ("params.yaml", {"cv": {"folds": 3, "stratified": True, "metric": "auc"}}, "use one of: macro_f1"),
        ("conf/config.yaml", {"seed": 1}, "belongs in params.yaml"),
        ("conf/config.yaml", {"device": "gpu"}, "auto, cpu, cuda"),
        ("conf/model/xgboost.yaml", {"max_dept": 3}, "did you mean max_depth"),
        ("conf/model/xgboost.yaml", {"max_depth": "deep"}, "whole number"),
        ("conf/model/xgboost.yaml", {"_target_": "os.system"}, "is not a class"),
        ("conf/dataset/tickets.yaml", {"path": "missing.csv"}, "missing.csv"),
    ],
)
def test_bad_settings(study, file, change, message):
    edit_yaml(study / file, **change)
    with pytest.raises(InputError, match=message) as refusal:
        configure()
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["model=naive_bayes", "embedding=glove_local"], "signed features"),
        (["model=naive_bayes", "features=embedding"], "signed features"),
        (["model.depth=3"], "no setting model.depth"),
        (["model=svm", "cv.folds=500"], "lower cv.folds"),
    ],
)
def test_the_command_line_refuses_in_one_line(study, overrides, message):
    last = run(study, "embedgrid", "run", *overrides, fails=True).splitlines()[-1]
    assert last.startswith("embedgrid: ")
    assert message in last
    assert not list(study.rglob("ids.npy"))


def test_xgboost_refuses_an_absent_device(study):
    output = run(study, "embedgrid", "run", "device=cuda", fails=True, env={"CUDA_VISIBLE_DEVICES": ""})
    assert output.splitlines()[-1].startswith("embedgrid: device is cuda, but XGBoost finds no CUDA device")


def test_every_shipped_model_weighting_and_plan_composes_as_it_does_in_memory(study):
    shutil.copytree(TEMPLATE / "conf", study / "conf", dirs_exist_ok=True)

    def stems(group):
        return [path.stem for path in (study / "conf" / group).iterdir()]

    candidates = {name for path in (TEMPLATE / "plans").iterdir() for name in Plan.read(path).candidates}
    grid = {"embeddings": ["glove_local"], "weightings": stems("weighting"), "models": ["logistic"]}
    plan = replace(Plan.read(study / "params.yaml"), candidates=[*candidates, *stems("model")], grid=grid)
    entries = plan.entries() + plan.cells()
    composed = compose_all(open_study()[1], [entry.choices for entry in entries])
    assert compose_candidates(open_study()[1], [entry.choices for entry in entries]) == composed
    for entry, (config, choices) in zip(entries, composed, strict=True):
        in_memory, chosen = shipped_config(entry.choices | {"tokenizer": "regex"})
        assert in_memory == {group: config[group] for group in in_memory}
        assert chosen.items() <= choices.items()
        if entry.name != "ridge":  # Its features would be downloaded.
            assert specs.candidate_spec(entry.name, config, choices)["choices"]["model"] == entry.name.split("+")[-1]


def test_an_edit_to_the_data_changes_its_spec(study):
    def spec():
        configure()
        return (study / "data/specs/dataset/tickets.json").read_text()

    before = spec()
    assert spec() == before
    table = study.parent / "tickets.csv"
    table.write_text(table.read_text().replace("refund", "refunt", 1))
    assert spec() != before
