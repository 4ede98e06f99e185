"""MLflow's UI on a study's runs, in this one process: `mlflow server` starts several workers and a job runner."""

import logging
import os
import socket
import sys
import warnings
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from embedgrid.runtime.errors import InputError
from embedgrid.tracking.record import VIEW
from embedgrid.tracking.store import RemoteStore, SqliteStore, configure_mlflow, find_store

if TYPE_CHECKING:
    from werkzeug.serving import BaseWSGIServer

_LOOPBACK = "127.0.0.1"


def serve(study: Path, port: int) -> None:
    """Serve until Ctrl-C. Port 0 takes any free port."""
    store = find_store(study)
    if isinstance(store, RemoteStore):
        raise InputError(
            "MLFLOW_TRACKING_URI sends this study's runs to a server: open that server's UI, "
            "or unset the variable to see mlflow.db."
        )
    if not store.exists:
        raise InputError(f"There are no runs at {store.database}. Run `dvc repro` or `embedgrid run` there first.")
    with _listen(port) as listener, suppress(KeyboardInterrupt):
        with store.locked():
            page = _runs_page(store)
        server = _server(store, listener)
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/#{page}"
        print(f"MLflow is at {address}\nPress Ctrl-C to stop.", flush=True)
        if sys.stdout.isatty() and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)):
            webbrowser.open(address)
        server.serve_forever()


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise InputError(f"Port {port} is in use or not allowed. Choose another with --port.") from error


def _runs_page(store: SqliteStore) -> str:
    """The ranked runs of the data set that was logged last."""
    latest = store.query(
        "SELECT experiment_id FROM runs JOIN experiment_tags USING (experiment_id) "
        "WHERE lifecycle_stage = 'active' AND key LIKE ? ORDER BY start_time DESC LIMIT 1",
        f"%.{VIEW}",
    )
    page = f"/experiments/{latest[0][0]}/runs?viewStateShareKey={VIEW}&" if latest else "/experiments?"
    return f"{page}workflowType=machine_learning"


def _server(store: SqliteStore, listener: socket.socket) -> "BaseWSGIServer":
    configure_mlflow()
    os.environ.update(
        # What `mlflow server` tells its workers.
        _MLFLOW_SERVER_FILE_STORE=store.uri,
        _MLFLOW_SERVER_REGISTRY_STORE=store.uri,
        _MLFLOW_SERVER_ARTIFACT_ROOT=store.artifact_root,
        # Features for language models, which would reach for the network.
        MLFLOW_ENABLE_AI_GATEWAY="false",
        MLFLOW_MODEL_CATALOG_URI="",
        MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false",
    )
    from mlflow.server import app
    from werkzeug.serving import make_server

    warnings.filterwarnings("ignore", module="mlflow")
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    return make_server(_LOOPBACK, listener.getsockname()[1], app, threaded=True, fd=listener.fileno())
