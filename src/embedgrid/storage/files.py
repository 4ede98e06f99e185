"""A component as JSON and safetensors files, in memory or in a folder. docs/saved-models.md describes the format."""

import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from safetensors.numpy import load, save

from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import file_digest, replacing
from embedgrid.storage.allowed import Allowed
from embedgrid.storage.components import Stored
from embedgrid.storage.migrations import migrated
from embedgrid.storage.tree import flatten, kinds_in, restore

Files = dict[str, bytes]

FORMAT = 2
MANIFEST = "model.json"
_OWN_FILE = re.compile(r"\.?[0-9a-f]{16}\.(json|safetensors)(\.\d+\.partial)?")
# A larger array has a file to itself, so that a table or an encoder that several models hold is stored only once.
_OWN_FILE_BYTES = 1_000_000


def pack(component: Stored) -> Files:
    """Each file is named by its content. The manifest, which lists them, comes last."""
    arrays: list[np.ndarray] = []
    files: Files = {}

    def add(content: bytes, suffix: str) -> str:
        name = xxhash.xxh3_64_hexdigest(content) + suffix
        files[name] = content
        return name

    parts = add(json.dumps(flatten(component, arrays), separators=(",", ":")).encode(), ".json")
    small = {str(number): np.ascontiguousarray(array) for number, array in enumerate(arrays)}
    large = {number: small.pop(number) for number in list(small) if small[number].nbytes > _OWN_FILE_BYTES}
    manifest = {
        "format": FORMAT,
        "parts": parts,
        "arrays": [add(save(small), ".safetensors")],
        "large_arrays": {number: add(save({"array": array}), ".safetensors") for number, array in large.items()},
    }
    return files | {MANIFEST: json.dumps(manifest, indent=2).encode() + b"\n"}


def unpack(files: Files, allow: Allowed) -> Any:
    manifest = json.loads(files[MANIFEST])
    numbered = {int(number): array for name in manifest["arrays"] for number, array in load(files[name]).items()}
    numbered |= {int(number): load(files[name])["array"] for number, name in manifest.get("large_arrays", {}).items()}
    arrays = [numbered[number] for number in range(len(numbered))]
    return restore(migrated(json.loads(files[manifest["parts"]])), arrays, allow)


def large_files(files: Files) -> Files:
    """Those that hold one large array each, and are the same in every model that has that array."""
    return {name: files[name] for name in json.loads(files[MANIFEST])["large_arrays"].values()}


def write_files(files: Files, folder: Path, shared: Sequence[Path] = ()) -> None:
    """Fill a new folder, leaving out the files that one of the `shared` folders has already."""
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        if name == MANIFEST or not any((other / name).is_file() for other in shared):
            (folder / name).write_bytes(content)


def read_files(folder: Path, shared: Sequence[Path] = ()) -> Files:
    files = {name: path.read_bytes() for name, path in listed_files(folder, shared).items()}
    for name, content in files.items():
        _require_unchanged(name, xxhash.xxh3_64_hexdigest(content))
    return files


def copy_files(source: Path, target: Path, shared: Sequence[Path] = ()) -> None:
    """Make `target` hold the model in `source`, touching no other file there.

    Files are named by their content and the manifest goes last, so `target` is always the old model or the new.
    """
    paths = listed_files(source, shared)
    digests = {name: file_digest(path) for name, path in paths.items()}
    for name, digest in digests.items():
        _require_unchanged(name, digest)
    for name, path in paths.items():
        if not (target / name).is_file() or file_digest(target / name) != digests[name]:
            with replacing(target / name) as draft:
                shutil.copyfile(path, draft)
    for path in target.iterdir():
        if _OWN_FILE.fullmatch(path.name) and path.name not in paths:
            path.unlink()


def component_ids(folder: Path) -> set[str]:
    """The kinds of component that the model in `folder` holds, read without building any."""
    parts = listed_files(folder, ())[json.loads((folder / MANIFEST).read_bytes())["parts"]]
    return set(kinds_in(migrated(json.loads(parts.read_bytes()))))


def is_model_file(name: str) -> bool:
    return name == MANIFEST or bool(_OWN_FILE.fullmatch(name))


def listed_files(folder: Path, shared: Sequence[Path]) -> dict[str, Path]:
    """Where each file of the model in `folder` lies."""
    manifest = json.loads((folder / MANIFEST).read_bytes())
    if manifest["format"] not in range(1, FORMAT + 1):
        raise InputError(f"the model in {folder} has format {manifest['format']!r}, not {FORMAT}; upgrade embedgrid")
    paths = {}
    for name in [manifest["parts"], *manifest["arrays"], *manifest.get("large_arrays", {}).values()]:
        found = [place / name for place in (folder, *shared) if _OWN_FILE.fullmatch(name) and (place / name).is_file()]
        if not found:
            raise ValueError(f"{name} is missing")
        paths[name] = found[0]
    return paths | {MANIFEST: folder / MANIFEST}


def _require_unchanged(name: str, digest: str) -> None:
    if name != MANIFEST and not name.startswith(digest):
        raise ValueError(f"{name} has changed")
