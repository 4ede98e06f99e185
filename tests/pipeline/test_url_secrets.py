"""A password or signature in a URL reaches the server, and nothing that is written or printed."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from studies import make_study, run
from sweeps import logged, states, sweep

SECRET = "hunter2"


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        is_known = self.headers["Authorization"] == "Basic " + base64.b64encode(f"me:{SECRET}".encode()).decode()
        is_allowed = is_known and self.path == f"/tickets.csv?sig={SECRET}"
        self.send_response(200 if is_allowed else 403)
        self.end_headers()
        self.wfile.write(self.server.table.read_bytes() if is_allowed else b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def url(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("EMBEDGRID_CACHE", str(tmp_path / "user-cache"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.table = tmp_path / "tickets.csv"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://me:{SECRET}@127.0.0.1:{server.server_port}/tickets.csv?sig={SECRET}"
        server.shutdown()


def files_with_the_secret(folder):
    return [path for path in folder.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes() + bytes(path)]


@pytest.mark.slow
def test_jobs_and_sweeps_keep_no_secret(tmp_path, url):
    study = make_study(tmp_path)
    table = ("dataset=table", "model=naive_bayes")
    refused = url.replace("tickets", "others")

    output = sweep(study, *table, f"dataset.url='{url}','{refused}'", fails=True)
    assert [status for status, _, _ in states(output)] == ["done", "failed"]
    output += run(study, "embedgrid", "run", *table, f"dataset.url='{url}'", "model.alpha=2")
    output += run(study, "embedgrid", "run", *table, f"dataset.url='{refused}'", fails=True)
    output += run(study, "embedgrid", "run", *table, f"dataset.url={url}", fails=True)  # Hydra wants it quoted.
    output += run(study, "embedgrid", "run", *table, f"dataset.url='{url}'", "--cfg", "job")

    assert len(logged(study)) == 2
    assert SECRET not in output
    assert files_with_the_secret(tmp_path) == []
