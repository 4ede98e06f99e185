"""Sentence vectors for a corpus, made once for all the candidates that need them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from embedgrid.corpora.check import Check
from embedgrid.corpora.findings import Finding, finding
from embedgrid.features.base import Features
from embedgrid.features.encoders import SentenceEncoder
from embedgrid.runtime.folders import read_json, write_json
from embedgrid.study.dataset import CorpusRows

_SUMMARY = "encodings.json"


@dataclass
class Encodings:
    vectors: dict[str, np.ndarray] = field(default_factory=dict)  # By SPLIT.COLUMN.ENCODER_KEY.
    seconds: dict[str, float] = field(default_factory=dict)  # What the training rows cost, by encoder key.
    cut_texts: dict[str, int] = field(default_factory=dict)  # How many are too long, by the encoder's source.

    @classmethod
    def of(cls, features: Iterable[Features], rows: CorpusRows) -> Self:
        """For those of the features that are sentence encoders."""
        made = cls()
        for key, encoder in {each.key: each for each in features if isinstance(each, SentenceEncoder)}.items():
            made.seconds[key], made.cut_texts[encoder.source] = 0.0, 0
            for split, inputs in (("train", rows.train), ("test", rows.test)):
                for column in rows.text_keys:
                    made.vectors[f"{split}.{column}.{key}"] = encoder.encode_cached(inputs.column(column))
                    made.seconds[key] += encoder.seconds_encoding * (split == "train")
                    made.cut_texts[encoder.source] += encoder.count_cut(inputs.column(column))
        return made

    def attach(self, rows: CorpusRows) -> None:
        for name, vectors in self.vectors.items():
            split, column, key = name.split(".")
            getattr(rows, split).encodings.setdefault(column, {})[key] = vectors

    def save(self, folder: Path) -> None:
        for name, vectors in self.vectors.items():
            np.save(folder / f"{name}.npy", vectors)
        write_json(folder / _SUMMARY, {"seconds": self.seconds, "cut_texts": self.cut_texts})

    @classmethod
    def load(cls, folder: Path) -> Self:
        vectors = {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in folder.glob("*.npy")}
        return cls(vectors, **read_json(folder / _SUMMARY)) if vectors else cls()


def cut_text_findings(cut_texts: dict[str, int]) -> list[Finding]:
    return [
        finding(
            "cut_texts", count, f"text(s) are cut short for {source}; --plan best adds encoders that read them whole"
        )
        for source, count in cut_texts.items()
        if count
    ]


def with_cut_texts(check: Check, cut_texts: dict[str, int]) -> Check:
    return check | {"findings": check["findings"] + cut_text_findings(cut_texts)}
