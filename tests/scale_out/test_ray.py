"""A real two-node Ray cluster and a real MLflow server, all on loopback."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest
import requests
from studies import environment
from sweeps import GRID, outcomes, states, sweep

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux" or not find_spec("ray"), reason="needs Linux and the ray extra"),
]

# `ray start` adds a second node only with Ray's loopback setting off.
TWO_NODES = """
import os, signal, sys
from ray.cluster_utils import Cluster

del os.environ["RAY_ADDRESS"]
node = {"num_cpus": 1, "object_store_memory": 80_000_000, "node_ip_address": "127.0.0.1"}
cluster = Cluster(True, head_node_args={"gcs_server_port": int(sys.argv[1]), "include_dashboard": False, **node})
cluster.add_node(**node)
print("both nodes are up")
signal.pause()
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def serving(folder, command, is_ready, env):
    """Stops only this command's own processes: `ray stop` would end every Ray on the machine."""
    log = folder / "output.txt"
    folder.mkdir()
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, cwd=folder, env=environment(**env), stdout=output, stderr=output, start_new_session=True
        )
    try:
        while not is_ready(log.read_bytes()):
            assert process.poll() is None, log.read_text(encoding="utf-8")
            time.sleep(0.2)
        yield
    finally:
        family = psutil.Process(process.pid).children(recursive=True) if process.poll() is None else []
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


@pytest.fixture(scope="module")
def cluster():
    """Yields the environment of a user of the cluster."""
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # Short, as it holds Unix sockets.
        # Without this file, Ray's head asks cloud metadata services where it runs, even with usage stats off.
        (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n", encoding="utf-8")
        port = free_port()
        env = {
            "HOME": str(home),
            "RAY_TMPDIR": str(home),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Keeps Ray on loopback, on Linux too.
            "RAY_ADDRESS": f"127.0.0.1:{port}",
            "PYTHONUNBUFFERED": "1",
        }
        command = [sys.executable, "-c", TWO_NODES, str(port)]
        stack.enter_context(serving(home / "nodes", command, lambda log: b"both nodes are up" in log, env))
        yield env


@pytest.fixture
def tracking_server(tmp_path):
    port = free_port()
    command = f"mlflow server --host 127.0.0.1 --port {port} --workers 1 --backend-store-uri sqlite:///server.db"
    env = {
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_MODEL_CATALOG_URI": "",
    }
    with serving(tmp_path / "server", command.split(), lambda log: b"startup complete" in log, env):
        yield f"http://127.0.0.1:{port}"


def test_two_nodes_equal_the_serial_sweep_and_log_to_the_server(study, serial, cluster, tracking_server):
    sweep(study, *GRID, "hydra/launcher=ray", env=cluster | {"MLFLOW_TRACKING_URI": tracking_server})

    assert outcomes(study) == serial
    # Each node has one CPU, and so one worker at a time.
    logs = [path.read_bytes() for path in Path(cluster["HOME"]).glob("ray/session_latest/logs/worker-*.err")]
    assert sum(b"CV macro_f1" in log for log in logs) == 2
    assert sum(log.count(b"Data check:") for log in logs) == 1

    def search(kind, **query):
        return requests.post(f"{tracking_server}/api/2.0/mlflow/{kind}/search", json=query, timeout=30).json()[kind]

    runs = search("runs", experiment_ids=[each["experiment_id"] for each in search("experiments", max_results=9)])
    assert sorted((run["info"]["run_name"], run["info"]["status"]) for run in runs) == [
        (name, "FINISHED") for name in sorted(serial)
    ]
    assert not (study / "mlflow.db").exists()


def test_nodes_that_do_not_share_the_study_say_so(study, cluster):
    # One path that names a different folder on each node, as a local disk would.
    local = "hydra.sweep.dir=/proc/self/cwd/multirun"
    output = sweep(study, "model=svm,nbsvm", "hydra/launcher=ray", local, env=cluster, fails=True)

    assert [(state, "does not share" in reason) for state, _, reason in states(output)] == [("failed", True)] * 2
    assert "Traceback" not in output


def test_a_node_that_cannot_make_the_folder_says_so(study, cluster):
    (Path(cluster["HOME"]) / "nodes/blocked").touch()
    local = "hydra.sweep.dir=/proc/self/cwd/blocked/sweep"
    output = sweep(study, "model=svm", "hydra/launcher=ray", local, env=cluster, fails=True)
    assert "does not share" in output.splitlines()[-1]
