import hashlib
import random
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from embedgrid.runtime.downloads import download
from embedgrid.runtime.errors import InputError

CONTENT = random.Random(0).randbytes(500_000)
SHA256 = f"sha256:{hashlib.sha256(CONTENT).hexdigest()}"
MD5 = f"md5:{hashlib.md5(CONTENT).hexdigest()}"


class Publisher(BaseHTTPRequestHandler):
    """Serves `server.content`. Each request takes the next of `server.faults`, until none is left."""

    def do_GET(self):
        server = self.server
        server.ranges.append(self.headers["Range"])
        fault = server.faults.pop(0) if server.faults else None
        version = f'"{hashlib.md5(server.content).hexdigest()}"'
        if fault == "redirect":
            return self.answer(302, b"", {"Location": "/moved"})
        if fault == "forbidden":
            return self.answer(403, b"no")
        if isinstance(fault, tuple):
            status, retry_after = fault
            return self.answer(status, b"busy", {"Retry-After": retry_after} if retry_after else {})
        if fault == "page":
            return self.answer(200, b"\n<!DOCTYPE html><html>Quota exceeded</html>")
        status, body, headers = 200, server.content, {"ETag": version}
        if self.headers["Range"] and fault != "no ranges" and self.headers["If-Range"] in (None, version):
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            if start >= len(body):
                return self.answer(416, b"")
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
            status, body = 206, body[start:]
        return self.answer(status, body, headers, sent={"cut": 150_000, "stall": 0}.get(fault))

    def answer(self, status, body, headers=(), sent=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:sent])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EMBEDGRID_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.content, server.faults, server.ranges = CONTENT, [], []
        server.url = f"http://127.0.0.1:{server.server_port}/vectors.bin"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def fetch(url, **checks):
    return download(url, **checks, local_setting="embedding.path")


@pytest.mark.parametrize("checksum", [SHA256, MD5, None])
def test_a_file_is_fetched_once(server, checksum):
    paths = {fetch(server.url, size=len(CONTENT), checksum=checksum) for _ in range(2)}
    assert [(path.name, path.read_bytes()) for path in paths] == [("vectors.bin", CONTENT)]
    assert len(server.ranges) == 1


def test_simultaneous_callers_share_one_download(server):
    with ThreadPoolExecutor(4) as pool:
        assert all(path.read_bytes() == CONTENT for path in pool.map(fetch, [server.url] * 4))
    assert len(server.ranges) == 1


def test_a_redirect_is_followed(server):
    server.faults = ["redirect"]
    assert fetch(server.url, checksum=SHA256).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("faults", "checks", "cause"),
    [
        (["forbidden"], {}, "403"),
        (["page"], {}, "web page"),
        (["page"], {"size": len(CONTENT), "checksum": SHA256}, "web page"),
        ([], {"checksum": "md5:" + "0" * 32}, f"checksum is {MD5}"),
        ([], {"size": 1000}, "size of 1,000 bytes"),
        ([], {"size": 10**6}, "size of 1,000,000 bytes"),
    ],
)
def test_a_wrong_answer_is_refused_and_leaves_nothing(server, cache, faults, checks, cause):
    server.faults = list(faults)
    with pytest.raises(InputError, match=f"{cause}.*embedding.path"):
        fetch(server.url, **checks)
    assert not [path for path in cache.rglob("*") if path.is_file() and path.stat().st_size]


@pytest.fixture
def pauses(monkeypatch):
    pauses = []
    monkeypatch.setattr("embedgrid.runtime.downloads.sleep", pauses.append)
    return pauses


def test_a_busy_server_is_asked_again_when_it_says(server, pauses):
    past = "Wed, 21 Oct 2015 07:28:00 GMT"
    server.faults = [(429, "7"), (500, None), (503, past), (502, "soon"), "cut", (503, None)]
    assert fetch(server.url, checksum=SHA256).read_bytes() == CONTENT
    assert pauses == [7, 2, 0, 8, 1]


@pytest.mark.parametrize(
    ("fault", "cause", "requests"),
    [((503, None), "503", 5), ((429, "3600"), "3,600 seconds", 1), ((404, "1"), "404", 1)],
)
def test_retries_are_bounded(server, pauses, fault, cause, requests):
    server.faults = [fault] * 10
    with pytest.raises(InputError, match=cause):
        fetch(server.url)
    assert len(server.ranges) == requests


def test_a_cut_connection_is_resumed_at_once(server):
    server.faults = ["cut", "cut"]
    assert fetch(server.url, checksum=SHA256).read_bytes() == CONTENT
    assert [bool(asked) for asked in server.ranges] == [False, True, True]


def test_the_next_run_resumes(server):
    server.faults = ["cut", "stall"]
    with pytest.raises(InputError, match="resumes after"):
        fetch(server.url)
    assert fetch(server.url).read_bytes() == CONTENT
    assert server.ranges[-1].startswith("bytes=1")


def test_a_server_without_ranges_starts_again(server):
    server.faults = ["cut", "no ranges"]
    assert fetch(server.url).read_bytes() == CONTENT


def test_two_versions_of_a_file_are_never_joined(server):
    server.faults = ["cut", "stall"]
    with pytest.raises(InputError):
        fetch(server.url)
    server.content = CONTENT[::-1]
    assert fetch(server.url).read_bytes() == CONTENT[::-1]


def test_a_leftover_that_is_too_long_is_dropped(server, cache):
    server.faults = ["cut", "stall"]
    with pytest.raises(InputError):
        fetch(server.url)
    next(cache.rglob("*.part")).write_bytes(CONTENT * 2)
    assert fetch(server.url).read_bytes() == CONTENT


@pytest.mark.parametrize("damaged", [CONTENT[:100], CONTENT[:-1] + b"?"], ids=["cut", "changed"])
def test_a_damaged_copy_is_fetched_again(server, damaged):
    fetch(server.url).write_bytes(damaged)
    assert fetch(server.url).read_bytes() == CONTENT


def test_no_network_names_the_local_setting_and_hides_secrets():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=r"connection failed.*embedding\.path") as error:
            fetch(f"http://me:secret@127.0.0.1:{deaf.getsockname()[1]}/vectors.bin?token=secret")
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("url", ["vectors.bin", "file:vectors.bin", "http://[", "http://"])
def test_only_web_addresses_are_taken(url):
    with pytest.raises(InputError, match="no http or https URL"):
        fetch(url)


def test_a_name_cannot_leave_the_cache(server, cache):
    assert fetch(server.url + "/..%2F..%2Fout").resolve().parents[1] == cache / "downloads"
