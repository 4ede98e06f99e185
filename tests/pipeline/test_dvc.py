"""One small study, driven by the real DVC, Hydra and MLflow."""

import json
import re
import shutil

import numpy as np
import polars as pl
import pytest
from studies import edit_yaml, make_study, run, scores, stages_run, tickets, write_table

from embedgrid import load_model

CELL = "glove_local+sif+xgboost"


def logged_runs(study):
    from mlflow import MlflowClient

    client = MlflowClient(f"sqlite:///{study / 'mlflow.db'}")
    return client.search_runs([experiment.experiment_id for experiment in client.search_experiments()])


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    members = ["naive_bayes", "svm"]
    study = make_study(tmp_path_factory.mktemp("dvc"), members, members, ["glove_local"])
    run(study, "dvc", "repro")
    return study


@pytest.fixture
def study(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_the_leaderboard_is_ranked_by_cv_and_tests_the_model_as_it_is_stored(finished):
    board = scores(finished / "reports")
    assert set(board) == {"naive_bayes", "svm", "blend", CELL}
    ranking = [row[1] for row in board.values()]
    assert ranking == sorted(ranking, reverse=True)
    test = pl.read_parquet(finished / "data/corpora/tickets/test.parquet")
    (scored,) = finished.glob(f"data/results/tickets/**/{next(iter(board))}/model")
    accuracy = (load_model(scored).predict(test["text"]) == test["label"].to_numpy()).mean()
    assert accuracy == pytest.approx(next(iter(board.values()))[2], abs=1e-4)


def test_a_second_run_recomputes_and_logs_nothing(study):
    assert stages_run(study) == set()
    assert sorted(each.data.params["model"] for each in logged_runs(study)) == [
        "blend",
        "naive_bayes",
        "svm",
        "xgboost",
    ]


def test_a_setting_reruns_only_what_it_affects_and_comes_back_from_the_cache(study):
    before = scores(study / "reports")
    run(study, "git", "add", "--all")
    run(study, "git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Run")
    edit_yaml(study / "conf/model/xgboost.yaml", max_depth=1)
    assert re.search(r"max_depth\s+4\s+1", run(study, "dvc", "params", "diff"))
    assert stages_run(study) == {"train_grid@tickets-glove_local-sif-xgboost", "refit@tickets", "report"}
    edit_yaml(study / "conf/model/xgboost.yaml", max_depth=4)
    assert stages_run(study) <= {"report"}
    assert scores(study / "reports") == before


def test_hydra_gives_the_same_numbers_and_no_second_mlflow_run(study):
    run(study, "embedgrid", "run", "embedding=glove_local", "weighting=sif", "hydra.run.dir=job")
    ours = json.loads((study / "job/result.json").read_bytes())
    theirs = json.loads((study / "data/results/tickets/grid" / CELL / "result.json").read_bytes())
    for field in ("candidate", "fingerprint", "fold_scores", "test_macro_f1"):
        assert ours[field] == theirs[field]
    assert len(logged_runs(study)) == 4


def test_any_candidate_can_be_saved_and_used(study):
    run(study, "embedgrid", "save", CELL, "kept")
    assert len(run(study, "embedgrid", "neighbours", "kept", "invoice").splitlines()) == 10
    write_table(study / "new.csv", *tickets(30, seed=9))
    run(study, "embedgrid", "predict", "kept", "new.csv", "--output", "labelled.csv")
    labelled = pl.read_csv(study / "labelled.csv")
    assert labelled["prediction"].to_list() == load_model(study / "kept").predict(labelled["text"]).tolist()


@pytest.mark.slow
def test_dvc_shows_metrics_plots_and_experiments(study):
    assert "cv_macro_f1" in run(study, "dvc", "metrics", "show")
    run(study, "dvc", "plots", "show")
    assert CELL in (study / "dvc_plots/index.html").read_text(encoding="utf-8")
    for key, value in (("name", "test"), ("email", "test@localhost")):
        run(study, "git", "config", f"user.{key}", value)
    run(study, "dvc", "exp", "run", "-S", "conf/model/xgboost.yaml:max_depth=2")
    assert "2" in {each.data.params.get("model.max_depth") for each in logged_runs(study)}


@pytest.mark.slow
def test_test_rows_change_no_cv_score_and_no_fitted_parameter(study):
    def fitted(seed):
        texts, labels = tickets(60, seed)
        write_table(study / "test.csv", [f"{text} new{seed}" for text in texts], labels[seed:] + labels[:seed])
        assert "train@tickets-svm" in stages_run(study)
        manifests = sorted((study / "data/results").rglob("model.json"))
        return np.array([row for _, row in sorted(scores(study / "reports").items())]), [
            p.read_text() for p in manifests
        ]

    edit_yaml(study / "conf/dataset/tickets.yaml", test=str(study / "test.csv"))
    (first, first_models), (second, second_models) = fitted(3), fitted(4)
    assert np.array_equal(first[:, :2], second[:, :2])
    assert (first[:, 2] != second[:, 2]).all()
    assert first_models == second_models


@pytest.mark.slow
def test_an_edit_to_the_code_is_not_ignored(study, tmp_path, monkeypatch):
    from embedgrid.study.templates import PACKAGE

    edited = shutil.copytree(PACKAGE, tmp_path / "src" / "embedgrid")
    with (edited / "models/svm.py").open("a") as file:
        file.write("# Edited.\n")
    monkeypatch.setenv("PYTHONPATH", str(edited.parent))
    assert "train@tickets-svm" in stages_run(study)
