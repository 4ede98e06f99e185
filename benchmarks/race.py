"""Run the sides of a job on the same inputs, and print their row of the table."""

import argparse
import json
import sys
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from benchmarks.inputs import shuffled_splits, vector_file
from benchmarks.markdown import duration, gigabytes, print_row
from benchmarks.measuring import measure
from embedgrid import load_vectors
from embedgrid.runtime.folders import write_json
from embedgrid.text.regex_tokenizer import RegexTokenizer

COLUMNS = ("Job", "Beside", "Peer", "embedgrid", "Ratio", "Must", "Reach", "Peak memory: peer, ours", "Check", "Method")
USUAL_REPEATS = 3
SECONDS_FOR_REPEATS = 20


class Check(NamedTuple):
    passed: bool
    finding: str


@dataclass
class Side:
    """A function in benchmarks/sides with its arguments, and what its runs gave."""

    function: str
    settings: dict[str, Any] = field(default_factory=dict)
    python: Path = Path(sys.executable)
    times: list[float] = field(default_factory=list)
    peak_bytes: int = 0
    runs: list[dict[str, np.ndarray]] = field(default_factory=list)
    spent: float = 0.0

    @property
    def seconds(self) -> float:
        return median(self.times)

    def __getitem__(self, output: str) -> np.ndarray:
        return self.runs[-1][output]


@dataclass
class Race:
    """The shuffled IMDB splits lie in `folder`, as `sides.task.Task` reads them, and as Parquet files."""

    folder: Path
    options: argparse.Namespace
    texts: pl.Series = field(init=False)

    def __post_init__(self) -> None:
        (self.folder / "imdb").mkdir()
        splits = shuffled_splits("imdb", self.options.imdb, self.options.sample)
        self.texts = splits["train"]["text"]
        for name, rows in splits.items():
            numbered = rows.with_columns((pl.col("label") == "pos").cast(pl.Int64))
            numbered.write_parquet(self.folder / "imdb" / f"{name}.parquet")
            write_json(self.folder / f"{name}.json", numbered.to_dict(as_series=False))

    def vector_file(self, name: str) -> str:
        return str(vector_file(name, getattr(self.options, name)))

    @cached_property
    def table_words(self) -> int:
        """Write the GloVe vectors of the training words for every side to use, and count them."""
        tokens = RegexTokenizer()(self.texts)
        matrix, found = load_vectors(self.vector_file("glove")).lookup(tokens.words)
        shares = np.bincount(tokens.ids) / len(tokens.ids)
        order = np.argsort(-shares, kind="stable")
        kept = order[found[order]]
        np.save(self.folder / "table.npy", matrix[kept])
        table = {"words": [tokens.words[word] for word in kept], "shares": shares[kept].tolist()}
        write_json(self.folder / "table.json", table)
        return len(kept)

    def run(self, *sides: Side) -> None:
        """The sides take turns, so that a slow spell of the machine falls on all of them."""
        for _ in range(self.options.repeats or USUAL_REPEATS):
            for side in sides:
                if self.options.repeats or side.spent < SECONDS_FOR_REPEATS:
                    self.run_once(side)

    def run_once(self, side: Side, cache: Path | None = None) -> None:
        arguments = (side.function, self.folder, json.dumps(side.settings))
        measured = measure(side.python, "-m", "benchmarks.sides", *arguments, cache=cache)
        with np.load(self.folder / "outputs.npz") as outputs:
            side.runs.append(dict(outputs))
        side.times.append(float(side["seconds"]))
        side.peak_bytes = max(side.peak_bytes, measured.peak_bytes)
        side.spent += measured.seconds


def print_result(
    job: str, beside: str, peer: Side, ours: Side, targets: tuple[float | None, ...], check: Check, method: str
) -> None:
    """`targets` are the ratios that we must reach, and reach for."""
    ratio = peer.seconds / ours.seconds
    met = "met" if check.passed else "time met, check failed"
    print_row(
        job,
        beside,
        *(f"{duration(side.seconds)} (n={len(side.times)})" for side in (peer, ours)),
        f"**{ratio:.{2 if ratio < 10 else 1}f}×**",
        *(f"{target}×: {met if ratio >= target else '**missed**'}" if target else "-" for target in targets),
        f"{gigabytes(peer.peak_bytes)}, {gigabytes(ours.peak_bytes)}",
        check.finding if check.passed else f"**failed:** {check.finding}",
        method,
    )


def print_missing(job: str, peer: str) -> None:
    print_row(job, peer, "missing", *["-"] * (len(COLUMNS) - 4), "run `python -m benchmarks.peers`")
