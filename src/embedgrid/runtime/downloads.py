"""Files fetched once per user. A download resumes where it stopped, and counts only after it was checked."""

import functools
import hashlib
import re
import sys
from pathlib import Path
from time import sleep
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import digest, user_cache
from embedgrid.runtime.progress import progress
from embedgrid.runtime.secrets import without_secrets
from embedgrid.runtime.stamps import build_large_once

if TYPE_CHECKING:
    from requests import Response

_CONNECT_SECONDS = 4
_SILENCE_SECONDS = 30
_RETRY_PAUSES = (1, 2, 4, 8)  # seconds
_LONGEST_PAUSE = 60
_BLOCK_BYTES = 1 << 16
_CHECKSUM = re.compile(r"sha256:[0-9a-f]{64}|md5:[0-9a-f]{32}")
_HTML = re.compile(rb"\s*<(!doctype html|html)", re.IGNORECASE)


class _DownloadError(Exception):
    """The cause of a failed download, as a clause."""


def is_url(source: object) -> bool:
    try:
        return (
            isinstance(source, str) and urlsplit(source).scheme in ("http", "https") and bool(urlsplit(source).netloc)
        )
    except ValueError:
        return False


def is_checksum(text: object) -> bool:
    return isinstance(text, str) and _CHECKSUM.fullmatch(text) is not None


def download(url: str, *, size: int | None = None, checksum: str | None = None, local_setting: str) -> Path:
    """The cached copy of `url`. Errors name `local_setting` as the way to use a file that is already at hand."""
    if not is_url(url):
        raise InputError(
            f"{without_secrets(url)!r} is no http or https URL: give one, or set {local_setting} to a local file."
        )
    if checksum is not None and not is_checksum(checksum):
        raise InputError(f"{checksum!r} is no checksum: write sha256:HEX or md5:HEX, in lower case.")
    name = re.sub(r"[^\w.-]", "_", urlsplit(url).path.rpartition("/")[2], flags=re.ASCII).lstrip(".")[-100:] or "file"
    target = user_cache() / "downloads" / f"{name}-{digest(checksum or [url, size])}"
    partial = target.with_name(f"{target.name}.part")

    def fill(folder: Path) -> None:
        _fetch(url, partial, size)
        if fault := _find_fault(partial, size, checksum):
            _discard(partial)
            raise _DownloadError(fault)
        partial.replace(folder / name)
        _discard(partial)

    try:
        return build_large_once(target, fill, is_current=lambda folder: (folder / name).exists()) / name
    except _DownloadError as error:
        raise InputError(
            f"Cannot download {without_secrets(url)}: {error}. Try again, or set {local_setting} to a local copy."
        ) from None  # The library's own errors quote the URL's query.


def _fetch(url: str, partial: Path, size: int | None) -> None:
    """Complete `partial`, reconnecting for as long as each connection gets further than the last."""
    import requests

    reached = _length(partial)
    while True:
        headers = {"Accept-Encoding": "identity"}
        if start := _length(partial):
            headers["Range"] = f"bytes={start}-"
            if _length(_version_file(partial)):
                headers["If-Range"] = _version_file(partial).read_text(encoding="utf-8")
        try:
            with _request(url, headers) as reply:
                if start and reply.status_code == requests.codes.requested_range_not_satisfiable:
                    _discard(partial)
                    continue
                return _receive(reply, partial, size)
        except requests.RequestException as error:
            if _length(partial) <= reached:
                kept = f"; the next try resumes after {reached:,} bytes" if reached else ""
                raise _DownloadError(f"the connection failed ({type(error).__name__}){kept}") from error
            reached = _length(partial)


def _request(url: str, headers: dict[str, str]) -> "Response":
    """Ask a busy or failing server again, after the time that it names or else after a growing pause."""
    import requests

    ask = functools.partial(
        requests.get, url, headers=headers, stream=True, timeout=(_CONNECT_SECONDS, _SILENCE_SECONDS)
    )
    for default_pause in _RETRY_PAUSES:
        reply = ask()
        if reply.status_code != requests.codes.too_many_requests and reply.status_code < 500:
            return reply
        reply.close()
        pause = _retry_after(reply, default_pause)
        answer = f"the server answered {reply.status_code} {reply.reason}"
        if pause > _LONGEST_PAUSE:
            raise _DownloadError(f"{answer}, and asks for a pause of {pause:,.0f} seconds")
        print(f"Downloading: {answer}; trying again in {pause:.0f} s.", file=sys.stderr)
        sleep(pause)
    return ask()


def _retry_after(reply: "Response", default: float) -> float:
    from urllib3 import Retry
    from urllib3.exceptions import InvalidHeader

    try:
        return Retry().parse_retry_after(reply.headers["Retry-After"])
    except (KeyError, InvalidHeader):
        return default


def _receive(reply: "Response", partial: Path, size: int | None) -> None:
    if not reply.ok:
        raise _DownloadError(f"the server answered {reply.status_code} {reply.reason}")
    start = _length(partial) if "Content-Range" in reply.headers else 0
    _version_file(partial).write_text(
        reply.headers.get("ETag", reply.headers.get("Last-Modified", "")), encoding="utf-8"
    )
    length = reply.headers.get("Content-Length", "")
    total = size or (start + int(length) if length.isdecimal() else None)
    with (
        partial.open("ab" if start else "wb") as file,
        progress(None, "Downloading", total=total, initial=start, unit="B", unit_scale=True) as bar,
    ):
        for block in reply.iter_content(_BLOCK_BYTES):
            bar.update(file.write(block))
            if size is not None and file.tell() > size:
                return


def _find_fault(path: Path, size: int | None, checksum: str | None) -> str | None:
    with path.open("rb") as file:
        if _HTML.match(file.read(1024)):
            return "the server sent a web page instead of the file"
        if size is not None and _length(path) != size:
            return f"the file does not have the expected size of {size:,} bytes"
        if checksum is not None:
            file.seek(0)
            algorithm = checksum.partition(":")[0]
            actual = f"{algorithm}:{hashlib.file_digest(file, algorithm).hexdigest()}"
            if actual != checksum:
                return f"its checksum is {actual}, not {checksum}"
    return None


def _length(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _version_file(partial: Path) -> Path:
    """Holds the server's name for the version being fetched, so that two versions are never joined."""
    return partial.with_suffix(".version")


def _discard(partial: Path) -> None:
    partial.unlink(missing_ok=True)
    _version_file(partial).unlink(missing_ok=True)
