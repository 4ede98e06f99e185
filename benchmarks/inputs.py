"""The real data that the benchmarks read: the user's local copies, or else the product's own downloads."""

import argparse
import os
from pathlib import Path

import polars as pl
from hydra.utils import instantiate

from embedgrid.runtime.settings import read_yaml
from embedgrid.study.templates import TEMPLATE
from embedgrid.vectors.published import PUBLISHED

SEED = 42


def add_data_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sample", metavar="N", type=int, help="use N texts of each split, to try the benchmark out")
    parser.add_argument("--imdb", metavar="PATH", type=os.path.abspath, help="a folder of train and test Parquet files")


def shuffled_splits(dataset: str, path: str | None, sample: int | None) -> dict[str, pl.DataFrame]:
    """Texts and labels in random order, so that any first rows are a fair sample."""
    corpus = instantiate(read_yaml(TEMPLATE / "conf" / "dataset" / f"{dataset}.yaml"), path=path).fetch(SEED)
    splits = {"train": corpus.train, "test": corpus.test}
    return {
        name: rows.select("text", "label").sample(fraction=1, shuffle=True, seed=SEED)[:sample]
        for name, rows in splits.items()
    }


def vector_file(name: str, path: str | None) -> Path:
    return Path(path) if path else PUBLISHED[name].fetch(f"--{name}")
