"""A data set, from the folders that the stages before training wrote."""

from pathlib import Path

import numpy as np

from embedgrid.corpora.corpus import Corpus
from embedgrid.evaluation.folds import Folds
from embedgrid.runtime.folders import CHECKSUMS, digest, read_json
from embedgrid.study.dataset import Dataset
from embedgrid.study.encodings import Encodings


def open_dataset(corpus: Path, folds: np.ndarray, encodings: Path | None) -> Dataset:
    source, checksums = read_json(corpus / "source.json"), read_json(corpus / CHECKSUMS)
    fingerprint = digest([checksums["train.parquet"], checksums["test.parquet"]])
    dataset = Dataset(Corpus.load(corpus), Folds(folds), source["name"], fingerprint, source["dataset"])
    if encodings:
        Encodings.load(encodings).attach(dataset)
    return dataset
