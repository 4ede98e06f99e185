"""An encoder's three files, converted once for each user."""

from pathlib import Path

import numpy as np

from embedgrid.features.encoders import conversion
from embedgrid.features.encoders.hub import download
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import build_once, digest, user_cache
from embedgrid.runtime.stamps import file_stamp


def cache_folder(name: str) -> Path:
    return user_cache() / "sentences" / name


def encoder_files(source: str, revision: str | None) -> dict[str, np.ndarray]:
    """Each file's bytes. The hub is asked only for an encoder that was never converted."""
    try:
        folder = _converted(source, revision)
    except InputError as error:
        raise type(error)(f"cannot load the encoder {source}: {error}") from None
    names = (conversion.GRAPH, conversion.TOKENIZER, conversion.SETTINGS)
    return {name: np.fromfile(folder / name, np.uint8) for name in names}


def _converted(source: str, revision: str | None) -> Path:
    is_local = Path(source).is_dir()
    if is_local and revision:
        raise InputError("a folder has no revisions; set features.revision to null")
    origin = [file_stamp(path) for path in conversion.source_files(Path(source))] if is_local else [source, revision]

    def fill(target: Path) -> None:
        conversion.convert(Path(source) if is_local else download(source, revision), target)

    return build_once(cache_folder(f"encoder-{digest([conversion.VERSION, origin])}"), fill)
