import json
import os
import random
import resource
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from multiprocessing import active_children, get_context
from pathlib import Path
from threading import Thread

import pytest
import requests

from embedgrid.evaluation.result_files import load_result
from embedgrid.tracking.background import background_logging
from embedgrid.tracking.runs import log_results
from embedgrid.tracking.store import find_store

FOLDS = [0.75, 1.0, 0.5]
WEIGHTINGS = ["mean", "sif"]
LOG_IN_A_NEW_PROCESS = """
import sys
from pathlib import Path
from embedgrid.evaluation.result_files import load_result
from embedgrid.tracking.runs import log_results

study = Path(sys.argv[1])
results = [load_result(folder) for folder in sorted(study.glob("results/*"))]
is_logged = log_results(results, study, {"sif": [study / "report.html"]}, {"sif": study / "model"})
print(is_logged, "mlflow" in sys.modules)
"""


@pytest.fixture(autouse=True)
def own_store(monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.delenv("MLFLOW_EXPERIMENT_NAME", raising=False)


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path / "study")


def make_study(study):
    for weighting in WEIGHTINGS:
        make_result(study / "results" / weighting, weighting)
    (study / "report.html").write_text("first report", encoding="utf-8")
    (study / "model").mkdir()
    (study / "model" / "model.json").write_text("weights", encoding="utf-8")
    (study / "model" / "notes.txt").write_text("private", encoding="utf-8")
    return study


def make_result(folder, weighting, **changes):
    fields = {
        "format": 1,
        "dataset": "l'été",
        "candidate": f"glove+{weighting}+xgboost",
        "tokenizer": "regex",
        "features": "embedding",
        "embedding": "glove",
        "weighting": weighting,
        "model": "xgboost",
        "classes": ["a", "b"],
        "metric": "macro_f1",
        "fold_scores": {"accuracy": [0.5, 0.5, 0.5], "macro_f1": FOLDS},
        "test_macro_f1": 0.7,
        "test_accuracy": 0.4,
        **{"fit_seconds": 2.0, "cv_seconds": 5.0, "predict_texts_per_second": 900.0, "model_bytes": 1000},
        "coverage": {"tokens": 0.9, "words": 0.6},
        "history": {"loss": [0.7, 0.3]},
        "chosen": {"trees": 80},
        "fingerprint": weighting,
        "data_fingerprint": "data",
        "folds_fingerprint": "folds",
        "config": {
            "seed": 0,
            "weighting": {"norm": True},
            "embedding": {"name": "glove", "dim": 50},
            "model": {"_target_": "a.B", "max_depth": 3, "weights": {"C++": 2}},
        },
    }
    folder.mkdir(parents=True)
    (folder / "result.json").write_text(json.dumps(fields | changes), encoding="utf-8")
    return load_result(folder)


def log(study):
    results = [load_result(folder) for folder in sorted(study.glob("results/*"))]
    return log_results(results, study, {"sif": [study / "report.html"]}, {"sif": study / "model"})


def start_logging(study, **environment):
    command = [sys.executable, "-c", LOG_IN_A_NEW_PROCESS, study]
    return subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"
    )


def stored_runs(study):
    client = find_store(study).open()
    runs = client.search_runs([experiment.experiment_id for experiment in client.search_experiments()])
    return client, sorted(runs, key=lambda run: run.info.run_name)


def query(study, statement):
    with closing(sqlite3.connect(study / "mlflow.db")) as database:
        return database.execute(statement).fetchall()


def experiments_by_run(study):
    client, runs = stored_runs(study)
    return {run.info.run_name: client.get_experiment(run.info.experiment_id).name for run in runs}


def assert_whole(study, report="first report"):
    from mlflow.artifacts import download_artifacts, list_artifacts

    def read(uri):
        return Path(download_artifacts(uri)).read_text(encoding="utf-8")

    client, runs = stored_runs(study)
    assert [(run.data.params["weighting"], run.info.status) for run in runs] == [(w, "FINISHED") for w in WEIGHTINGS]
    for run in runs:
        assert sorted((m.step, m.value) for m in client.get_metric_history(run.info.run_id, "fold_macro_f1")) == list(
            enumerate(FOLDS, start=1)
        )
        assert json.loads(read(f"{run.info.artifact_uri}/config.json"))["model"]["max_depth"] == 3
    winner = client.get_run(runs[-1].info.run_id)
    assert read(f"{winner.info.artifact_uri}/report.html") == report
    [model] = client.search_logged_models([winner.info.experiment_id])
    assert model.status == "READY"
    assert [output.model_id for output in winner.outputs.model_outputs] == [model.model_id]
    assert model.name == "glove+sif+xgboost"
    assert [metric.value for metric in model.metrics if metric.key == "cv_macro_f1"] == [0.75]
    assert len(client.get_metric_history(winner.info.run_id, "cv_macro_f1")) == 1
    assert read(f"{model.artifact_location}/model.json") == "weights"
    assert read(f"{winner.info.artifact_uri}/model/model.json") == "weights"
    assert [Path(file.path).name for file in list_artifacts(model.artifact_location)] == ["model.json"]


def test_a_run_holds_the_result(study, capfd):
    assert log(study)

    assert capfd.readouterr() == ("", "")
    assert_whole(study)
    client, (run, _) = stored_runs(study)
    assert run.info.run_name == "glove+mean+xgboost"
    assert run.data.params == {
        **{"dataset": "l'été", "tokenizer": "regex", "features": "embedding"},
        **{"embedding": "glove", "weighting": "mean", "model": "xgboost"},
        **{"seed": "0", "model.max_depth": "3", "model.weights.C__": "2"},
    }
    scores = {"cv_macro_f1": 0.75, "cv_accuracy_std": 0.0, "test_accuracy": 0.4}
    assert run.data.metrics.items() >= (scores | {"fit_seconds": 2.0, "vector_coverage_words": 0.6}).items()
    assert run.data.tags.items() >= {"data_fingerprint": "data", "chosen.trees": "80"}.items()
    assert run.data.tags.items() >= {"weighting.norm": "true", "word_vectors.dim": "50"}.items()
    assert [metric.value for metric in client.get_metric_history(run.info.run_id, "epoch_loss")] == [0.7, 0.3]


def test_each_data_set_has_its_own_experiment(study):
    plain = {"embedding": None, "coverage": None, "history": {}}
    assert log_results([make_result(study / name, name, dataset=name, **plain) for name in "ab"], study)

    client, runs = stored_runs(study)
    assert [client.get_experiment(run.info.experiment_id).name for run in runs] == ["embedgrid-a", "embedgrid-b"]
    assert runs[0].data.params["embedding"] == "none"


@pytest.mark.parametrize("made_by_0_1", [False, True])
def test_other_rows_under_one_name_get_their_own_experiment(study, made_by_0_1):
    may, june = (make_result(study / n, n, dataset="table", candidate=n, data_fingerprint=n) for n in ("may", "june"))
    assert log_results([may], study)
    if made_by_0_1:
        stored_runs(study)[0].delete_experiment_tag("1", "data_fingerprint")

    assert log_results([june, may], study)
    assert experiments_by_run(study) == {"may": "embedgrid-table", "june": "embedgrid-table-june"}


def test_the_users_experiment_name_is_honoured(study, monkeypatch):
    log(study)
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "/Users/me/tickets")

    assert log(study)
    client, _ = stored_runs(study)
    assert len(client.search_runs([client.get_experiment_by_name("/Users/me/tickets").experiment_id])) == 2


def test_a_sweeps_settings_can_be_plotted(study):
    assert log_results([make_result(study / "job", "sif", candidate="glove+sif+xgboost weighting.norm=true")], study)
    assert stored_runs(study)[1][0].data.params.items() >= {"weighting.norm": "true", "word_vectors.dim": "50"}.items()


def test_a_secret_in_a_stored_result_is_not_logged(study, tmp_path):
    config = {"dataset": {"url": "https://me:hunter2@example.org/a.csv?sig=hunter2"}}
    assert log_results([make_result(tmp_path / "old", "mean", config=config)], study)

    assert stored_runs(study)[1][0].data.params["dataset.url"] == "https://example.org/a.csv"
    assert not [path for path in study.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]


def test_mlflows_default_experiment_keeps_its_files_in_the_study(study):
    log(study)
    assert stored_runs(study)[0].get_experiment("0").artifact_location == (study / "mlartifacts" / "0").as_uri()


def test_nothing_new_writes_nothing_and_does_not_import_mlflow(study):
    log(study)
    before = (study / "mlflow.db").read_bytes()

    assert start_logging(study).communicate() == ("True False\n", "")
    assert (study / "mlflow.db").read_bytes() == before


def test_a_changed_attachment_is_replaced(study):
    log(study)
    (study / "report.html").write_text("second report", encoding="utf-8")

    assert log(study)
    assert_whole(study, report="second report")


def test_the_commit_is_logged_where_there_is_git(study, tmp_path, monkeypatch):
    git = ["git", "-C", study, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "Start"], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], encoding="utf-8").strip()
    log_results([load_result(study / "results" / "mean")], study)
    monkeypatch.setenv("PATH", str(tmp_path))
    log(study)

    assert [run.data.tags.get("mlflow.source.git.commit") for run in stored_runs(study)[1]] == [commit, None]


@pytest.mark.parametrize(
    "lose",
    [
        lambda study: (study / "mlflow.db").unlink(),
        lambda study: (study / "mlflow.db").write_bytes(b""),
        lambda study: shutil.rmtree(study / "mlartifacts"),
        lambda study: stored_runs(study)[0].delete_experiment("1"),
        lambda study: stored_runs(study)[0].delete_run(stored_runs(study)[1][0].info.run_id),
        lambda study: shutil.rmtree(next(study.glob("mlartifacts/*/*/artifacts"))),
        lambda study: (study / "mlartifacts" / ".receipt.json").write_text("[", encoding="utf-8"),
    ],
    ids=["database", "contents", "artifacts", "experiment", "run", "one run's files", "receipt"],
)
def test_what_was_deleted_is_refilled(study, lose):
    log(study)
    lose(study)

    assert log(study)
    assert_whole(study)


def test_a_damaged_database_is_named_and_left_alone(study, capsys):
    (study / "mlflow.db").write_bytes(b"not a database" * 100)

    assert not log(study)
    [line] = capsys.readouterr().err.splitlines()
    assert "delete mlflow.db" in line
    assert (study / "mlflow.db").read_bytes() == b"not a database" * 100


def test_a_moved_study_keeps_its_artifacts(study):
    log(study)
    for name in ["study 2", "100% %41 études?#", "研究 it's", "study"]:
        study = study.rename(study.with_name(name))

        assert log(study)
        assert_whole(study)
        assert list(study.parent.iterdir()) == [study]


@pytest.mark.slow
def test_a_copied_study_leaves_the_original_alone(study):
    log(study)
    copy = shutil.copytree(study, study.with_name("copy"))
    (copy / "report.html").write_text("second report", encoding="utf-8")

    assert start_logging(copy).communicate() == ("True True\n", "")
    assert [path.read_bytes() for path in copy.glob("mlartifacts/**/report.html")] == [b"second report"]
    assert_whole(study)


def test_a_sqlite_address_is_honoured(study, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/team/runs.db")

    assert log(study)
    assert_whole(study)
    assert (tmp_path / "team" / "runs.db").exists()
    assert not (study / "mlflow.db").exists()


def test_an_unfinished_run_is_discarded_unless_it_is_the_users_own(study):
    log(study)
    client = find_store(study).open()
    client.create_run("1", tags={"embedgrid.fingerprint": "no longer in the plan"})
    own = client.create_run("1")

    assert log(study)
    assert [run.info.run_id for run in stored_runs(study)[1] if run.info.status == "RUNNING"] == [own.info.run_id]


def test_a_server_that_is_down_costs_one_line_without_the_password(study, monkeypatch, capsys):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:secret@{address}")

        assert not log(study)
    [line] = capsys.readouterr().err.splitlines()
    assert address in line
    assert "secret" not in line


def log_in_background(logger, study):
    results = [load_result(folder) for folder in sorted(study.glob("results/*"))]
    logger.send(results)
    logger.send(results, {"sif": [study / "report.html"]}, {"sif": study / "model"})
    return logger.wait()


IN_BACKGROUND = """
import sys, time
from pathlib import Path
from embedgrid.evaluation.result_files import load_result
from embedgrid.tracking.background import background_logging

study = Path(sys.argv[1])
with background_logging(study) as logger:
    results = [load_result(folder) for folder in sorted(study.glob("results/*"))]
    time.sleep(float(sys.argv[2]))
    logger.send(results)
    logger.send(results, {"sif": [study / "report.html"]}, {"sif": study / "model"})
    print(logger.wait(), "mlflow" in sys.modules)
"""


def start_in_background(study, seconds_of_training=0):
    command = [sys.executable, "-c", IN_BACKGROUND, study, str(seconds_of_training)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")


def test_a_background_process_does_the_logging(study):
    assert start_in_background(study).communicate() == ("True False\n", "")
    assert_whole(study)

    before = (study / "mlflow.db").read_bytes()
    assert start_in_background(study).communicate() == ("True False\n", "")
    assert (study / "mlflow.db").read_bytes() == before


def test_the_caller_logs_if_the_background_process_dies(study):
    others = set(active_children())  # Earlier tests may have left joblib's workers.
    with background_logging(study) as logger:
        [process] = set(active_children()) - others
        process.terminate()
        assert log_in_background(logger, study)
    assert_whole(study)


@pytest.mark.slow
def test_a_failure_in_the_background_costs_one_line(study):
    (study / "mlflow.db").write_bytes(b"not a database" * 100)
    output, errors = start_in_background(study).communicate()
    assert output.startswith("False")
    [line] = errors.splitlines()
    assert "delete mlflow.db" in line


@pytest.mark.slow
def test_the_background_process_ends_quietly_with_a_killed_caller(study):
    caller = start_in_background(study, seconds_of_training=600)
    while not (study / "mlflow.db").exists():
        assert caller.poll() is None
        time.sleep(0.05)
    caller.kill()
    assert caller.communicate(timeout=60) == ("", "")  # Returns when every child has let go of the output.


@pytest.mark.slow
def test_a_server_that_never_answers_is_given_up(study, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{silent.getsockname()[1]}")

        assert not log(study)


@pytest.mark.slow
def test_an_ascii_locale(study):
    assert start_logging(study, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0").communicate() == (
        "True True\n",
        "",
    )
    assert_whole(study)


@pytest.mark.slow
def test_eight_processes_on_a_new_store(study, tmp_path):
    processes = [start_logging(study, EMBEDGRID_CACHE=str(tmp_path / "cold")) for _ in range(8)]

    assert sorted(process.communicate() for process in processes) == [("True False\n", "")] * 7 + [("True True\n", "")]
    assert_whole(study)


def log_until_killed(study, steps, events):
    """Die just before the given step: the nth of the interpreter's audit events with one of these names."""
    seen = count()
    sys.addaudithook(lambda event, _: event in events and next(seen) == steps and os.kill(os.getpid(), signal.SIGKILL))
    log(study)


def was_killed(study, steps, events):
    process = get_context("fork").Process(target=log_until_killed, args=(study, steps, events))
    process.start()
    process.join()
    return process.exitcode == -signal.SIGKILL


@pytest.mark.slow
def test_kill_before_every_step(study, tmp_path):
    log(study)  # The forks inherit the imports.
    for steps in count():
        study = make_study(tmp_path / str(steps))
        if not was_killed(study, steps, {"sqlite3.connect", "os.rename", "shutil.copyfile"}):
            break
        assert log(study)
        assert_whole(study)
        assert query(study, "SELECT count(*) FROM runs") == [(2,)]
    assert steps > 30


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_kill_while_the_empty_store_is_migrated(study, tmp_path, monkeypatch, seed):
    monkeypatch.setenv("EMBEDGRID_CACHE", str(tmp_path / "cold"))
    process = start_logging(study)
    while process.poll() is None and not any(tmp_path.glob("cold/mlflow/*/mlflow.db")):
        time.sleep(0.01)
    time.sleep(random.Random(seed).uniform(0, 0.6))
    process.send_signal(signal.SIGKILL if seed % 3 else signal.SIGINT)
    process.communicate()

    assert log(study)
    assert_whole(study)
    assert not list(tmp_path.rglob("*.partial"))


@pytest.mark.slow
@pytest.mark.parametrize("largest_file", [100_000, 2_000_000], ids=["for the store", "for the report"])
def test_no_room_on_the_disk(study, largest_file):
    report = "long report " * 250_000
    (study / "report.html").write_text(report, encoding="utf-8")
    full = subprocess.run(
        [sys.executable, "-c", LOG_IN_A_NEW_PROCESS, study],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file)),
        capture_output=True,
        encoding="utf-8",
    )
    assert full.stdout.startswith("False")
    assert len(full.stderr.splitlines()) == 1

    assert log(study)
    assert_whole(study, report)


def die_in_a_transaction(database):
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA cache_size = 1")  # Changes reach the file before the commit.
        connection.execute("UPDATE tags SET value = hex(randomblob(100000))")
        os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.slow
@pytest.mark.parametrize("then_deleted", [False, True])
def test_kill_inside_a_transaction(study, then_deleted):
    log(study)
    process = get_context("fork").Process(target=die_in_a_transaction, args=(study / "mlflow.db",))
    process.start()
    process.join()
    assert (study / "mlflow.db-journal").exists()
    if then_deleted:
        (study / "mlflow.db").unlink()

    assert log(study)
    assert_whole(study)
    assert query(study, "PRAGMA integrity_check") == [("ok",)]


@contextmanager
def tracking_server(folder, port):
    folder.mkdir(exist_ok=True)
    command = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    quiet = {
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_MODEL_CATALOG_URI": "",
    }
    server = subprocess.Popen(
        [*command, "--backend-store-uri", "sqlite:///server.db"],
        cwd=folder,
        env=os.environ | quiet,
        start_new_session=True,
    )
    try:
        while not answers(port):
            assert server.poll() is None
            time.sleep(0.2)
        yield
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def answers(port):
    try:
        return requests.get(f"http://127.0.0.1:{port}/health", timeout=5).ok
    except requests.RequestException:
        return False


@pytest.fixture
def port(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    return port


@pytest.mark.slow
def test_a_server_that_was_down_gets_the_results_next_time(study, tmp_path, port):
    assert not log(study)
    with tracking_server(tmp_path / "server", port):
        processes = [start_logging(study) for _ in range(8)]
        assert [process.communicate() for process in processes] == [("True True\n", "")] * 8
        assert_whole(study)

        (study / "report.html").write_text("second report", encoding="utf-8")
        assert log(study)
        assert_whole(study, report="second report")
    assert not (study / "mlflow.db").exists()


@pytest.mark.slow
def test_kills_while_logging_to_a_server(study, tmp_path, port):
    with tracking_server(tmp_path / "server", port):
        stored_runs(study)
        kills = sum(was_killed(study, steps, {"http.client.send"}) for steps in range(0, 40, 2))

        assert kills > 5
        assert log(study)
        assert_whole(study)


@pytest.mark.slow
def test_a_server_shared_with_other_studies(study, tmp_path, port):
    with tracking_server(tmp_path / "server", port):
        log(study)
        client, (run, _) = stored_runs(study)
        experiment = run.info.experiment_id
        twin = client.create_run(experiment, tags={"embedgrid.fingerprint": "mean"})
        client.set_terminated(twin.info.run_id)
        client.create_run(experiment, start_time=1, tags={"embedgrid.fingerprint": "killed long ago"})
        at_work = client.create_run(experiment, tags={"embedgrid.fingerprint": "being logged elsewhere"})

        assert log(make_study(tmp_path / "clone"))
        assert client.get_run(at_work.info.run_id).info.lifecycle_stage == "active"
        client.delete_run(at_work.info.run_id)
        assert_whole(study)


@contextmanager
def without_logged_models(port):
    """A proxy that lacks the calls which MLflow 3 added for models. Yields its address."""

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path = self.path.replace("logged-models", "unknown")
            headers = {"Content-Type": self.headers.get("Content-Type")}
            reply = requests.request(self.command, f"http://127.0.0.1:{port}{path}", data=body, headers=headers)
            self.send_response(reply.status_code)
            self.end_headers()
            self.wfile.write(reply.content)

        do_GET = do_POST = do_PUT = do_PATCH = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}"
        proxy.shutdown()


@pytest.mark.slow
def test_a_server_without_logged_models_gets_the_model_as_files(study, tmp_path, port, monkeypatch):
    with tracking_server(tmp_path / "server", port), without_logged_models(port) as address:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", address)

        assert log(study)
        assert [run.info.status for run in stored_runs(study)[1]] == ["FINISHED"] * 2
    assert [path.read_bytes() for path in tmp_path.glob("server/**/model/*")] == [b"weights"]
