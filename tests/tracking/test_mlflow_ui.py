import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys

import pytest
import requests

from embedgrid.evaluation.result_files import load_result
from embedgrid.runtime.errors import InputError
from embedgrid.tracking.runs import log_results
from embedgrid.tracking.ui import serve

SERVE = """
import pathlib, signal, sys
from embedgrid.tracking.ui import serve

signal.signal(signal.SIGINT, signal.default_int_handler)  # Tests started in the background inherit an ignored one.
serve(pathlib.Path(sys.argv[1]), 0)
"""


@pytest.fixture(autouse=True)
def own_store(monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)


@pytest.fixture
def study(tmp_path):
    names = ["candidate", "dataset", "tokenizer", "features", "embedding", "weighting", "model"]
    names += ["fingerprint", "data_fingerprint", "folds_fingerprint"]
    numbers = ["cv_accuracy", "cv_accuracy_std", "test_accuracy"]
    numbers += ["fit_seconds", "cv_seconds", "predict_texts_per_second", "model_bytes"]
    tables = ["fold_scores", "coverage", "history", "chosen"]
    fields = dict.fromkeys(names, "name") | dict.fromkeys(numbers, 1) | {table: {} for table in tables}
    fields |= {"format": 1, "metric": "accuracy", "config": {"seed": 7}, "classes": ["a", "b"]}
    fields["fold_scores"] = {"accuracy": [1, 1]}
    study = tmp_path / "study"
    study.mkdir()
    (study / "result.json").write_text(json.dumps(fields), encoding="utf-8")
    assert log_results([load_result(study)], study)
    return study


def test_a_moved_study_is_served_until_ctrl_c(study):
    study = study.rename(study.with_name("100% %41 études"))
    command = [sys.executable, "-c", SERVE, study]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            address = server.stdout.readline().split()[-1]
            root = address.removesuffix("/leaderboard")
            search = {"experiment_ids": re.findall(r"/experiments/(\d+)/runs", requests.get(address, timeout=60).text)}
            [run] = requests.post(f"{root}/api/2.0/mlflow/runs/search", json=search, timeout=60).json()["runs"]
            artifact = {"run_id": run["info"]["run_id"], "path": "config.json"}

            assert root.startswith("http://127.0.0.1:")
            assert "<title>MLflow</title>" in requests.get(root, timeout=60).text
            assert requests.get(f"{root}/get-artifact", artifact, timeout=60).json() == {"seed": 7}
            assert requests.get(address, headers={"Host": "example.org"}, timeout=60).status_code == 403
            foreign = {"Origin": "https://example.org"}
            create = f"{root}/api/2.0/mlflow/experiments/create"
            assert requests.post(create, json={"name": "x"}, headers=foreign, timeout=60).status_code == 403
        finally:
            server.send_signal(signal.SIGINT)
        assert server.communicate()[1] == ""
    assert server.returncode == 0


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_browsers_own_view_shows_the_scores(study, tmp_path):
    """That view, unlike a shared one, lasts through reload and Back."""
    browser = ["chromium", "--headless", "--disable-gpu", "--disable-background-networking", "--window-size=1280,800"]
    browser += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", f"--user-data-dir={tmp_path / 'profile'}"]
    browser += ["--virtual-time-budget=20000", "--dump-dom", *["--no-sandbox"] * (os.geteuid() == 0)]
    with subprocess.Popen([sys.executable, "-c", SERVE, study], stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            address = server.stdout.readline().split()[-1]
            page = subprocess.run([*browser, address], capture_output=True, encoding="utf-8", timeout=300).stdout
        finally:
            server.terminate()
    assert 'col-id="metrics.`cv_accuracy`"' in page
    assert "Welcome to MLflow Assistant" not in page


def test_a_port_in_use_is_refused(study):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="--port"):
        serve(study, taken.getsockname()[1])


def test_a_folder_with_no_runs_is_refused_and_left_empty(tmp_path):
    with pytest.raises(InputError, match="dvc repro"):
        serve(tmp_path, 0)
    assert not list(tmp_path.iterdir())


def test_runs_on_a_server_are_not_served_here(study, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "http://127.0.0.1:5000")
    with pytest.raises(InputError, match="MLFLOW_TRACKING_URI"):
        serve(study, 0)
