"""Models as they are served: in new environments that have no embedgrid."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import venv
from contextlib import suppress

import pytest
import requests
from bundles import assert_same_predictions, saved
from families import candidate, prepared, validate
from studies import TOPICS, environment, run, tagged_tickets, tickets
from tiny_encoder import write_tiny_encoder

import embedgrid
from embedgrid.corpora.roles import Column
from embedgrid.evaluation.cross_validation import cross_validate
from embedgrid.features.encoders import SentenceEncoder
from embedgrid.inference.text_model import TextModel
from embedgrid.models.blend import Blend
from embedgrid.models.candidate import Candidate
from embedgrid.models.ridge import Ridge
from embedgrid.tasks.calibration import Calibration
from embedgrid.text.regex_tokenizer import RegexTokenizer
from embedgrid.tracking.mlflow_model import write_mlflow_files

pytestmark = pytest.mark.slow

TEXTS = [*tickets(100, seed=3)[0], "", "très 好"]


def table(rows):
    texts, labels = tickets(rows)
    amounts = [row * 7 % 100 for row in range(rows)]
    return {
        "text": texts,
        "amount": amounts,
        "label": ["big" if a > 70 else b for a, b in zip(amounts, labels, strict=True)],
    }


def encoder_blend(folder):
    source = write_tiny_encoder(folder, " ".join(TOPICS.values()).split())
    inputs, training, folds = prepared(*tickets(90))
    candidates = [Candidate.on_text(RegexTokenizer(), SentenceEncoder(source), Ridge()), candidate("svm")]
    members = [cross_validate(each, inputs, training, folds).fitted.compacted() for each in candidates]
    shutil.rmtree(folder)
    blend = Blend(Calibration.average(len(members), training.classes))
    return TextModel(training.task, [Column()], members, training.task.plain_decision(), blend)


def test_bundles_install_with_pip_and_predict_as_the_study_did(tmp_path):
    """They share an environment. Those that need least go first, so that none leans on a later one's libraries."""
    venv.create(tmp_path / "env", symlinks=True)
    python, cases = tmp_path / "env/bin/python", {}

    def install(**models):
        for name, (model, rows) in models.items():
            run(tmp_path, "embedgrid", "export", saved(model, tmp_path / f"saved-{name}"), f"bundles/{name}")
            cases[f"{name}_model"] = model, rows
        folders = [f"./bundles/{name}" for name in models]
        run(tmp_path, sys.executable, "-m", "pip", "--python", python, "install", *folders, env={"PYTHONPATH": ""})
        shutil.rmtree(tmp_path / "bundles")
        assert_same_predictions([python], tmp_path, cases, HF_HUB_OFFLINE="1", EMBEDGRID_CACHE=str(tmp_path / "none"))

    (site,) = tmp_path.glob("env/lib/*/site-packages")
    install(
        linear=(embedgrid.compare(dict(zip(("text", "label"), tickets(), strict=True)), plan="fast").model, TEXTS),
        tags=(embedgrid.compare(tagged_tickets(200), multi_label=True, plan="fast").model, TEXTS),
        table=(embedgrid.compare(table(200), label="label", with_columns="amount", plan="fast").model, table(30)),
    )
    assert sum(path.stat().st_size for path in site.rglob("*")) < 500e6
    install(encoder=(encoder_blend(tmp_path / "tiny"), TEXTS))
    install(trees=(validate("xgboost", *tickets(90))[0], TEXTS))

    unwanted = {"embedgrid", "torch", "dvc", "hydra", "mlflow", "pandas", "pyarrow", "sklearn", "nvidia"}
    assert not unwanted & {path.name for path in site.iterdir()}
    assert not (tmp_path / "none").exists()


@pytest.mark.skipif(not shutil.which("pyenv"), reason="MLflow's virtualenv needs pyenv")
@pytest.mark.timeout(900)
def test_mlflow_serves_a_model_from_its_own_virtualenv(tmp_path):
    model, _ = validate("blend", *tickets(90))
    write_mlflow_files(saved(model, tmp_path / "model"), model.task, model.columns)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = subprocess.Popen(
        [sys.executable, "-m", "mlflow", "models", "serve", "-m", "model", "--host", "127.0.0.1", "--port", str(port)],
        cwd=tmp_path,
        env=environment(MLFLOW_DISABLE_TELEMETRY="true", MLFLOW_ENV_ROOT=str(tmp_path / "envs"), PYTHONPATH=""),
        start_new_session=True,
    )
    answer = None
    try:
        while answer is None and server.poll() is None:
            time.sleep(1)
            with suppress(requests.ConnectionError):
                answer = requests.post(
                    f"http://127.0.0.1:{port}/invocations", json={"inputs": TEXTS}, timeout=60
                ).json()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()

    assert answer == {"predictions": model.predict(TEXTS).tolist()}
    (site,) = tmp_path.glob("envs/**/lib/python*/site-packages")
    assert not [*site.glob("*embedgrid*"), *site.glob("torch"), *site.glob("dvc")]
