"""A model as a folder of JSON and safetensors files. docs/saved-models.md describes the format."""

import json
import re
import shutil
from os import PathLike
from pathlib import Path

import numpy as np
import xxhash
from safetensors.numpy import load_file, save

from embedgrid.models.text_model import TextModel
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import file_digest, read_json, replacing, write_json
from embedgrid.runtime.stored import flatten, restore

FORMAT = 1
MANIFEST = "model.json"
_OWN_FILE = re.compile(r"^\.?[0-9a-f]{16}\.(json|safetensors)(\.\d+\.partial)?$")
# A larger array has a file to itself, so that DVC's cache holds a table that nine candidates share only once.
_SHARED_FILE_BYTES = 1_000_000


def save_model(model: TextModel, folder: Path) -> int:
    """Write the model into a new folder, and return its size in bytes."""
    folder.mkdir()
    arrays: list[np.ndarray] = []
    parts = json.dumps(flatten(model, arrays), separators=(",", ":")).encode()
    groups: dict[int, dict[str, np.ndarray]] = {}
    for number, array in enumerate(arrays):
        groups.setdefault(number if array.nbytes > _SHARED_FILE_BYTES else -1, {})[str(number)] = np.ascontiguousarray(
            array
        )

    def write(content: bytes, suffix: str) -> str:
        name = xxhash.xxh3_64_hexdigest(content) + suffix
        (folder / name).write_bytes(content)
        return name

    files = [write(save(group), ".safetensors") for group in groups.values()]
    write_json(folder / MANIFEST, {"format": FORMAT, "parts": write(parts, ".json"), "arrays": files})
    return sum(path.stat().st_size for path in folder.iterdir())


def load_model(folder: str | PathLike[str]) -> TextModel:
    """Open a saved model. This runs no code from its files."""
    folder = Path(folder).expanduser()
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a saved model, as it has no {MANIFEST}; name a folder such as models/imdb")
    try:
        return _read(folder)
    except InputError:
        raise
    except Exception as error:  # The files are anyone's, so any failure to make sense of them is bad input.
        reason = (str(error) or type(error).__name__).splitlines()[0][:200]
        raise InputError(f"the model in {folder} is damaged ({reason}); restore it, or run its study again") from error


def copy_model(source: Path, target: Path) -> None:
    """Make `target` hold the model in `source`, touching no other file there.

    Files are named by their content and the manifest goes last, so `target` is always the old model or the new.
    """
    names = _checked_files(source)
    for name in [*names, MANIFEST]:
        if not (target / name).is_file() or file_digest(target / name) != file_digest(source / name):
            with replacing(target / name) as draft:
                shutil.copyfile(source / name, draft)
    for path in target.iterdir():
        if _OWN_FILE.search(path.name) and path.name not in names:
            path.unlink()


def is_model_file(name: str) -> bool:
    return name == MANIFEST or bool(_OWN_FILE.fullmatch(name))


def _checked_files(folder: Path) -> list[str]:
    """The file of parts, then those of arrays, once they are known to be whole."""
    manifest = read_json(folder / MANIFEST)
    if manifest["format"] != FORMAT:
        raise InputError(f"the model in {folder} has format {manifest['format']!r}, not {FORMAT}; upgrade embedgrid")
    names = [manifest["parts"], *manifest["arrays"]]
    for name in names:
        path = folder / name
        if not _OWN_FILE.fullmatch(name) or not path.is_file() or file_digest(path) != path.stem:
            raise ValueError(f"{name} is missing or has changed")
    return names


def _read(folder: Path) -> TextModel:
    parts, *files = _checked_files(folder)
    numbered = {int(number): array for name in files for number, array in load_file(folder / name).items()}
    model = restore(read_json(folder / parts), [numbered[number] for number in range(len(numbered))])
    if not isinstance(model, TextModel):
        raise ValueError("it holds only a part of a model")
    # Parts that do not fit together fail here, not in the middle of someone's file.
    if model.log_probabilities(["a b c"]).shape != (1, len(model.classes)):
        raise ValueError("its classes do not match its scores")
    return model
