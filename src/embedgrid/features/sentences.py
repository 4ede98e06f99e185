"""Frozen sentence encoders that their own libraries run: sentence-transformers and model2vec."""

import importlib.util
import json
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, ClassVar

import numpy as np
import xxhash

from embedgrid.features.base import Features
from embedgrid.runtime.devices import torch_device
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import build_once, read_json, user_cache, write_json
from embedgrid.runtime.progress import progress
from embedgrid.storage.components import learned
from embedgrid.text.documents import Documents

# Weights, settings and vocabularies. Never code or pickles.
_DATA_SUFFIXES = (".safetensors", ".json", ".txt", ".model")
_BATCH_TEXTS = 512


@dataclass(eq=False)
class LibraryEncoder(Features):
    """The encoder's files travel inside the saved model, which therefore needs no download."""

    signed: ClassVar[bool] = True
    package: ClassVar[str]

    source: str
    files_: dict[str, np.ndarray] = learned()

    def __post_init__(self) -> None:
        if importlib.util.find_spec(self.package) is None:
            raise InputError(f'these features need {self.package}; in the checkout, run: pip install ".[transformers]"')

    def local_files(self) -> list[Path]:
        return [Path(self.source)] if Path(self.source).is_dir() else []

    def index(self, documents: Documents) -> np.ndarray:
        """The training split's vectors, encoded once for each user and then read from the cache."""
        if self.files_ is None:
            self.files_ = self._exported()
        key = xxhash.xxh3_128(f"{self.package} {metadata.version(self.package)}".encode())
        for array in [*self.files_.values(), documents.texts.str.len_bytes().to_numpy()]:
            key.update(array.data)
        for text in documents.texts:
            key.update(text.encode())

        def fill(folder: Path) -> None:
            start = perf_counter()
            np.save(folder / "vectors.npy", self.encode(documents))
            write_json(folder / "seconds.json", perf_counter() - start)

        start = perf_counter()
        folder = build_once(user_cache() / "sentences" / key.hexdigest(), fill)
        self.seconds_saved = max(0.0, read_json(folder / "seconds.json") - (perf_counter() - start))
        return np.load(folder / "vectors.npy")

    def encode(self, documents: Documents) -> np.ndarray:
        texts = documents.texts.to_list()
        starts = progress(range(0, len(texts), _BATCH_TEXTS), "encoding")
        batches = [self.run(self._encoder, texts[start : start + _BATCH_TEXTS]) for start in starts]
        return np.vstack(batches or [self.run(self._encoder, [""])[:0]]).astype(np.float32)

    def open(self, source: str) -> Any:
        raise NotImplementedError

    def run(self, encoder: Any, texts: list[str]) -> np.ndarray:
        raise NotImplementedError

    def _exported(self) -> dict[str, np.ndarray]:
        try:
            encoder = self.open(self.source)
        except (OSError, ValueError) as error:
            reason = str(error).strip().splitlines()[0]
            raise InputError(
                f"cannot load {self.source} ({reason}); set features.source to a hub id or a folder"
            ) from error
        with TemporaryDirectory() as folder:
            encoder.save_pretrained(folder)
            paths = sorted(path for path in Path(folder).rglob("*") if path.suffix in _DATA_SUFFIXES)
            return {path.relative_to(folder).as_posix(): np.fromfile(path, np.uint8) for path in paths}

    @cached_property
    def _encoder(self) -> Any:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for name, content in self.files_.items():
                path = (Path(folder) / name).resolve()
                if not path.is_relative_to(Path(folder).resolve()) or path.suffix not in _DATA_SUFFIXES:
                    raise ValueError(f"{name} is not an encoder's data file")
                path.parent.mkdir(parents=True, exist_ok=True)
                content.tofile(path)
            self.check_files(Path(folder))
            return self.open(folder)

    def check_files(self, folder: Path) -> None:
        """Refuse files that would make `open` run code."""


@dataclass(eq=False)
class Transformer(LibraryEncoder):
    package = "sentence_transformers"
    libraries = ("torch", "sentence-transformers", "transformers")
    uses_device = has_own_threads = True

    def pick_device(self, wanted: str) -> str:
        return torch_device(wanted)

    def open(self, source: str) -> Any:
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(source, device=torch_device(self.device), trust_remote_code=False)

    def run(self, encoder: Any, texts: list[str]) -> np.ndarray:
        return np.asarray(encoder.encode(texts, show_progress_bar=False))

    def check_files(self, folder: Path) -> None:
        # The library imports whatever modules.json names, and follows its paths.
        for module in json.loads((folder / "modules.json").read_bytes()):
            package, *_, kind = module["type"].split(".")
            inside = (folder / module["path"]).resolve().is_relative_to(folder.resolve())
            if package != self.package or kind not in ("Transformer", "Pooling", "Normalize") or not inside:
                raise InputError(
                    f"the encoder has a {module['type']} module; use one with only pooling on a transformer"
                )


@dataclass(eq=False)
class StaticEncoder(LibraryEncoder):
    package = "model2vec"
    libraries = ("model2vec",)

    def open(self, source: str) -> Any:
        from model2vec import StaticModel

        return StaticModel.from_pretrained(source, force_download=False)

    def run(self, encoder: Any, texts: list[str]) -> np.ndarray:
        return np.asarray(encoder.encode(texts, max_length=None))
