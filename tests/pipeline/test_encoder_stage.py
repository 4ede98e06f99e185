"""Sentence encoders in a study, with a tiny one in place of each that the plan chooses."""

import shutil

import pytest
from studies import TOPICS, edit_yaml, make_study, run, scores, stages_run, tickets
from tiny_encoder import write_tiny_encoder

from embedgrid import load_model
from embedgrid.study.plan import Plan


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    home = tmp_path_factory.mktemp("encoders")
    study = make_study(home, ["naive_bayes", "minilm+logistic"], ["naive_bayes", "minilm+logistic"])
    source = write_tiny_encoder(home / "tiny", " ".join(TOPICS.values()).split())
    edit_yaml(study / "conf/features/minilm.yaml", source=source, max_tokens=12)
    edit_yaml(study / "conf/features/e5_small.yaml", source=source, max_tokens=None)
    return study, run(home, "embedgrid", "compare", "tickets.csv", "--out", study, "--plan", "auto")


def test_auto_writes_its_choice_into_the_plan_and_the_check_counts_cut_texts(finished):
    study, output = finished
    plan = Plan.read(study / "params.yaml")
    assert {"minilm+ridge", "e5_small+ridge"} <= set(plan.candidates) & set(plan.blend) & set(scores(study / "reports"))
    for shown in (output, (study / "reports/report.html").read_text(encoding="utf-8")):
        assert "text(s) are cut short" in shown


def test_a_saved_encoder_model_needs_neither_its_source_nor_the_cache(finished, tmp_path, monkeypatch):
    study, _ = finished
    run(study, "embedgrid", "save", "e5_small+ridge", tmp_path / "kept")
    monkeypatch.setenv("EMBEDGRID_CACHE", str(tmp_path / "empty"))
    source = (study.parent / "tiny").rename(study.parent / "away")
    try:
        assert load_model(tmp_path / "kept").score(*tickets(90, seed=1)) > 0.5
    finally:
        source.rename(study.parent / "tiny")


def test_a_plan_that_names_an_encoder_that_cannot_be_had_is_an_error(tmp_path):
    study = make_study(tmp_path, ["minilm+ridge"])
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hub"), "EMBEDGRID_CACHE": str(tmp_path / "cache")}
    output = run(tmp_path, "embedgrid", "compare", "tickets.csv", "--out", study, env=offline, fails=True)
    assert "all-MiniLM-L6-v2" in output.splitlines()[-1]
    assert not (study / "models").exists()


@pytest.mark.slow
def test_hydra_agrees_and_another_encoder_retrains_nothing_else(finished, tmp_path):
    study = shutil.copytree(finished[0], tmp_path / "study")
    run(study, "embedgrid", "run", "-m", "features=e5_small", "model=ridge", "hydra.sweep.dir=sweep")
    assert scores(study / "sweep")["e5_small+ridge"] == scores(study / "reports")["e5_small+ridge"]
    edit_yaml(study / "conf/features/e5_small.yaml", prefix="the ")
    assert {stage for stage in stages_run(study) if "train" in stage} == {"train@tickets-e5_small+ridge"}
