"""MLflow's UI on a study's runs, in this one process: `mlflow server` would start a dozen."""

import json
import os
import socket
import sys
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from embedgrid.reporting.tracking_store import RemoteStore, SqliteStore, configure_mlflow, find_store
from embedgrid.runtime.errors import InputError

if TYPE_CHECKING:
    import uvicorn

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
        server = _server(store)
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/#{page}"
        print(f"MLflow is at {address}\nPress Ctrl-C to stop.", flush=True)
        if sys.stdout.isatty() and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)):
            webbrowser.open(address)
        server.run([listener])


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise InputError(f"Port {port} is in use or not allowed. Choose another with --port.") from error


def _runs_page(store: SqliteStore) -> str:
    rows = store.query("SELECT DISTINCT experiment_id FROM runs WHERE lifecycle_stage = 'active' ORDER BY 1")
    ids = [str(experiment) for (experiment,) in rows]
    if len(ids) > 1:
        return f"/compare-experiments/s?experiments={quote(json.dumps(ids))}"
    return f"/experiments/{ids[0]}/runs" if ids else "/experiments"


def _server(store: SqliteStore) -> "uvicorn.Server":
    configure_mlflow()
    # What `mlflow server` tells its workers.
    os.environ.update(
        _MLFLOW_SERVER_FILE_STORE=store.uri,
        _MLFLOW_SERVER_REGISTRY_STORE=store.uri,
        _MLFLOW_SERVER_ARTIFACT_ROOT=store.artifact_root,
        _MLFLOW_SGI_NAME="uvicorn",
        MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false",
    )
    import uvicorn

    config = uvicorn.Config("mlflow.server.fastapi_app:app", log_level="error", timeout_graceful_shutdown=2)
    config.load()
    return uvicorn.Server(config)
