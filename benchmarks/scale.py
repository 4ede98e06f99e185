"""Time and memory of `embedgrid compare` as the data grows: python -m benchmarks.scale IMDB_PARQUET ROWS..."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.markdown import duration, gigabytes, print_header, print_row
from benchmarks.measuring import measure
from embedgrid.runtime.folders import read_json

_BATCH_ROWS = 25_000
_ALPHABET = str.maketrans("0123456789", "bcdfghjklm")


def write_reviews(imdb: Path, rows: int, path: Path) -> None:
    """Each text joins thirds of three reviews of one class, and adds five words from an endless Zipf vocabulary."""
    reviews, random = pl.read_parquet(imdb).sort("label"), np.random.default_rng(0)
    words, half = pl.col("text").str.split(" "), len(reviews) // 2
    third = words.list.len() // 3
    thirds = [reviews.select(words.list.slice(third * part, third).list.join(" "))["text"] for part in range(3)]
    with path.open("wb") as file:
        for start in range(0, rows, _BATCH_ROWS):
            labels = random.integers(0, 2, min(_BATCH_ROWS, rows - start))
            parts = {
                str(n): part[labels * half + random.integers(0, half, len(labels))] for n, part in enumerate(thirds)
            }
            rare = [" ".join(map(str, row)).translate(_ALPHABET) for row in random.zipf(1.1, (len(labels), 5)).tolist()]
            texts = pl.DataFrame(parts | {"rare": rare}).select(text=pl.concat_str(pl.all(), separator=" "))
            # Wrong labels keep the task as hard as the real one, although the thirds repeat.
            noisy = labels ^ (random.random(len(labels)) < 0.1)
            texts.with_columns(label=np.array(["neg", "pos"])[noisy]).write_csv(file, include_header=not start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("imdb", type=Path, help="IMDB's training split, as Parquet")
    parser.add_argument("rows", type=int, nargs="+")
    options = parser.parse_args()
    print_header("Documents", "Distinct words", "Time", "File", "Peak memory", "data/")
    for rows in options.rows:
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder, "reviews.csv")
            write_reviews(options.imdb, rows, table)
            run = measure("embedgrid", "compare", table.name, "--plan", "fast", folder=Path(folder))
            data = Path(folder, "reviews-study/data")
            words = len(read_json(data / "tokens/reviews/words.json"))
            sizes = (table.stat().st_size, run.peak_bytes, sum(path.stat().st_size for path in data.rglob("*")))
            print_row(f"{rows:,}", f"{words:,}", duration(run.seconds), *map(gigabytes, sizes))


if __name__ == "__main__":
    main()
