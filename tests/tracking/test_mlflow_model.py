import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import requests
from serving import served
from studies import tickets

import embedgrid
from embedgrid.tracking.mlflow_model import write_mlflow_files
from embedgrid.tracking.store import configure_mlflow

SAVED_MODEL = Path(__file__).parents[1] / "saved_models" / "v1" / "blend"
TEXTS = ["Refund my invoice, please!", "the parcel is late", "password reset", "", "très 好"]


@pytest.fixture
def folder(tmp_path):
    folder = shutil.copytree(SAVED_MODEL, tmp_path / "saved")
    model = embedgrid.load_model(folder)
    write_mlflow_files(folder, model.task, model.columns)
    return folder.rename(tmp_path / "moved model")


@pytest.fixture
def pyfunc(folder):
    configure_mlflow()
    import mlflow.pyfunc

    return mlflow.pyfunc.load_model(str(folder))


@pytest.mark.parametrize(
    "texts",
    [pd.DataFrame({"id": "x", "text": TEXTS}), {"text": TEXTS}, [{"text": text} for text in TEXTS]],
    ids=["table", "columns", "records"],
)
def test_mlflow_predicts_as_the_saved_model(folder, pyfunc, texts):
    assert list(pyfunc.predict(texts)) == list(embedgrid.load_model(folder).predict(TEXTS))


def test_probabilities_on_request(folder, pyfunc):
    model = embedgrid.load_model(folder)
    answer = pyfunc.predict({"text": TEXTS}, params={"probabilities": True})

    assert list(answer.pop("prediction")) == list(model.predict(TEXTS))
    assert list(answer) == [f"probability_{label}" for label in model.classes]
    np.testing.assert_array_equal(answer, model.predict_proba(TEXTS))


def test_options_are_parameters_and_a_missing_label_is_null(tmp_path):
    texts, teams = tickets(300, signal=0.4)
    model = embedgrid.compare({"text": texts, "label": list(map(len, teams))}, plan="fast").model
    new = ["refund my invoice", "Wie wird das Wetter?", "", None]

    assert served(model, tmp_path, inputs=new, params={"precision": 0.9}) == [7, None, None, None]
    rows = served(model, tmp_path, inputs=new, params={"precision": 0.9, "top": 2, "explain": True})
    assert pd.DataFrame(rows, dtype=object).to_dict("list") == model.answers(new, precision=0.9, top=2, explain=True)
    assert type(rows[0]["prediction"]) is int


def test_the_signature_refuses_a_table_without_a_text_column(pyfunc):
    from mlflow import MlflowException

    for table in [pd.DataFrame({"text": [1.5]}), pd.DataFrame({"review": ["good"]})]:
        with pytest.raises(MlflowException, match="schema"):
            pyfunc.predict(table)


def test_requirements_are_pinned_and_never_name_embedgrid(folder):
    pins = (folder / "requirements.txt").read_text(encoding="utf-8").splitlines()

    assert f"numpy=={np.__version__}" in pins
    for name in ["requirements.txt", "conda.yaml", "python_env.yaml"]:
        assert "embedgrid" not in (folder / name).read_text(encoding="utf-8")


@pytest.mark.slow
def test_mlflow_serves_the_folder(folder, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "mlflow", "models", "serve", "-m", folder, "--env-manager", "local"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    server = subprocess.Popen(
        [*command, "--host", "127.0.0.1", "--port", str(port)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path, "MLFLOW_DISABLE_TELEMETRY": "true"},
        start_new_session=True,
    )

    def ask(request):
        while server.poll() is None:
            with suppress(requests.ConnectionError):
                return requests.post(f"http://127.0.0.1:{port}/invocations", json=request, timeout=60).json()
            time.sleep(0.2)
        pytest.fail("the server stopped")

    expected = list(embedgrid.load_model(folder).predict(TEXTS))
    try:
        assert ask({"inputs": TEXTS}) == {"predictions": expected}
        assert ask({"dataframe_records": [{"text": text} for text in TEXTS]}) == {"predictions": expected}
        rows = ask({"inputs": TEXTS, "params": {"probabilities": True}})["predictions"]
        assert [row["prediction"] for row in rows] == expected
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
