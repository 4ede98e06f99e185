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
from embedgrid.tracking.ranked_view import start_page
from embedgrid.tracking.store import ARTIFACTS, RemoteStore, SqliteStore, find_store

if TYPE_CHECKING:
    from werkzeug.serving import BaseWSGIServer

_LOOPBACK = "127.0.0.1"
_START_PAGE = "/leaderboard"


def serve(study: Path, port: int) -> None:
    """Serve until Ctrl-C. Port 0 takes any free port."""
    store = find_store(study)
    if isinstance(store, RemoteStore):
        raise InputError(
            "MLFLOW_TRACKING_URI sends this study's runs to a server: open that server's UI, "
            "or unset the variable to see mlflow.db."
        )
    if not store.exists:
        raise InputError(
            f"There are no runs at {store.database}. Name a study's folder, "
            "or run `dvc repro` or `embedgrid run` there first."
        )
    with _listen(port) as listener, suppress(KeyboardInterrupt):
        server = _server(store, listener)
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}{_START_PAGE}"
        print(f"MLflow is at {address}\nPress Ctrl-C to stop.", flush=True)
        if sys.stdout.isatty() and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)):
            webbrowser.open(address)
        server.serve_forever()


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise InputError(f"Port {port} is in use or not allowed. Choose another with --port.") from error


def _server(store: SqliteStore, listener: socket.socket) -> "BaseWSGIServer":
    os.environ.update(
        MLFLOW_TRACKING_URI=store.uri,
        # Features for language models, which would reach for the network.
        MLFLOW_ENABLE_AI_GATEWAY="false",
        MLFLOW_MODEL_CATALOG_URI="",
        MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false",
    )
    with store.locked():
        client = store.open()
    os.chdir(store.folder / ARTIFACTS)  # An experiment made in the UI keeps its files under the working directory.
    from mlflow.server import app
    from mlflow.server.security import init_security_middleware
    from werkzeug.serving import make_server

    init_security_middleware(app)  # Refuses requests from other sites' pages.
    app.add_url_rule(_START_PAGE, "embedgrid", lambda: start_page(client))
    warnings.filterwarnings("ignore", module="mlflow")
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    return make_server(_LOOPBACK, listener.getsockname()[1], app, threaded=True, fd=listener.fileno())
