"""A frozen sentence encoder as features."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import xxhash

from embedgrid.features.base import Features, Rows
from embedgrid.features.encoders import reader
from embedgrid.features.encoders.cache import VectorCache
from embedgrid.features.encoders.conversion import GRAPH, SETTINGS, TOKENIZER
from embedgrid.features.encoders.files import cache_folder, encoder_files
from embedgrid.features.encoders.network import Network, onnx_device
from embedgrid.features.encoders.views import balanced_views, view_statistics
from embedgrid.features.encoders.windows import Windows
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import digest
from embedgrid.runtime.settings import require_choice, require_count
from embedgrid.storage.components import learned
from embedgrid.text.documents import Documents

if TYPE_CHECKING:
    import polars as pl

_TEXTS_TO_COUNT_AT_ONCE = 1_000


@dataclass(eq=False)
class SentenceEncoder(Features):
    """The encoder's files travel inside the saved model, which therefore needs no download."""

    signed: ClassVar[bool] = True
    libraries = ("onnxruntime", "tokenizers")
    uses_device = has_own_threads = True

    source: str  # A hub id or a folder.
    revision: str | None = None
    prefix: str = ""
    max_tokens: int | None = None  # None is the model's own limit.
    whole_texts: bool = False  # Read a longer text in several windows, rather than cut it.

    files_: dict[str, np.ndarray] = learned()
    centre_: np.ndarray = learned()
    scale_: np.ndarray = learned()

    seconds_encoding = 0.0  # What the texts of the last `encode_cached` cost, now or when they were cached.

    def __post_init__(self) -> None:
        for name, value in {"source": self.source, "revision": self.revision or "", "prefix": self.prefix}.items():
            if not isinstance(value, str):
                raise InputError(f"{name} is {value!r}; use text, in quotes")
        if not self.source:
            raise InputError("source is empty; use a hub id or a folder")
        if self.max_tokens is not None:
            require_count("max_tokens", self.max_tokens)
        require_choice("whole_texts", self.whole_texts, (False, True))

    def fetch(self) -> None:
        """Fill `files_` from the user's cache, or else from the source. May raise `EncoderUnavailable`."""
        if self.files_ is None:
            self.files_ = encoder_files(self.source, self.revision)

    def pick_device(self, wanted: str) -> str:
        return onnx_device(wanted)

    def local_files(self) -> list[Path]:
        return [Path(self.source)] if Path(self.source).is_dir() else []

    @property
    def key(self) -> str:
        """The same for two encoders only if they give the same vectors."""
        return digest([reader.VERSION, self._weights_digest, self.prefix, self._token_limit(), self.whole_texts])

    def count_cut(self, texts: "pl.Series") -> int:
        """How many of these texts are too long to be read to the end."""
        starts = range(0, len(texts), _TEXTS_TO_COUNT_AT_ONCE)
        return sum(self._windows.count_cut(texts.slice(start, _TEXTS_TO_COUNT_AT_ONCE).to_list()) for start in starts)

    def index(self, documents: Documents) -> np.ndarray:
        if self.key in documents.encodings:
            return documents.encodings[self.key]
        start = perf_counter()
        vectors = self.encode_cached(documents.texts)
        self.seconds_saved = max(0.0, self.seconds_encoding - (perf_counter() - start))
        return vectors

    def encode(self, documents: Documents) -> np.ndarray:
        if self.key in documents.encodings:
            return documents.encodings[self.key]
        return self._encode(documents.texts, None)[0]

    def encode_cached(self, texts: "pl.Series") -> np.ndarray:
        """A float16 row for each text. Only texts that this user has not encoded before are encoded."""
        cache = VectorCache(cache_folder(f"vectors-{self.key}-{onnx_device(self.device)}"))
        vectors, self.seconds_encoding = self._encode(texts, cache)
        return vectors

    def fit_transform(self, encoded: np.ndarray, rows: Rows = None) -> np.ndarray:
        chosen = encoded if rows is None else encoded[rows]
        self.centre_, self.scale_ = view_statistics(chosen)
        return self.transform(chosen)

    def transform(self, encoded: np.ndarray, rows: Rows = None) -> np.ndarray:
        return balanced_views(encoded if rows is None else encoded[rows], self.centre_, self.scale_)

    def _encode(self, column: "pl.Series", cache: VectorCache | None) -> tuple[np.ndarray, float]:
        if column.dtype.is_nested():
            raise InputError("a sentence encoder has its own tokenizer; give it texts, not lists of tokens")
        texts, found = column.fill_null("").to_list(), {}
        for chunk in reader.chunks(texts or [""]):  # Even with no texts, the result has the vectors' width.
            found.update(cache.read(chunk) if cache else {})
            if missing := [text for text in chunk if text not in found]:
                fresh = reader.read_texts(missing, self._windows, self._network)
                found.update(fresh)
                if cache:
                    cache.write(fresh)
        vectors = np.stack([found[text].vector for text in texts or [""]])[: len(texts)]
        return vectors, sum(each.seconds for each in found.values())

    def _token_limit(self) -> int:
        limit, most = self.max_tokens or self._settings["max_tokens"], self._settings["positions"]
        if limit > most:
            raise InputError(f"max_tokens is {limit}, but {self.source} reads at most {most}; use whole_texts=true")
        return limit

    @cached_property
    def _weights_digest(self) -> str:
        self.fetch()
        return digest({name: xxhash.xxh3_128_hexdigest(content.data) for name, content in self.files_.items()})

    @cached_property
    def _settings(self) -> dict[str, Any]:
        self.fetch()
        return json.loads(self.files_[SETTINGS].tobytes())

    @cached_property
    def _windows(self) -> Windows:
        limit, lower_case = self._token_limit(), self._settings["lower_case"]
        return Windows(self.files_[TOKENIZER].tobytes(), self.prefix, limit, self.whole_texts, lower_case)

    @cached_property
    def _network(self) -> Network:
        pooling, converted = self._settings["pooling"], self._settings["converted"]
        return Network(self.files_[GRAPH], pooling, converted, onnx_device(self.device))
