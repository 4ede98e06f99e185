"""Time and memory of `embedgrid compare` as the data grows: python -m benchmarks.scale IMDB_PARQUET ROWS..."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
import psutil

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


def measure(command: list[str], folder: str) -> tuple[float, int]:
    """Seconds, and the peak resident memory of the command and its children together."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=folder)
    while process.poll() is None:
        try:
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.2)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("imdb", type=Path, help="IMDB's training split, as Parquet")
    parser.add_argument("rows", type=int, nargs="+")
    options = parser.parse_args()
    for rows in options.rows:
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder, "reviews.csv")
            write_reviews(options.imdb, rows, table)
            seconds, peak = measure(["embedgrid", "compare", table.name], folder)
            data = Path(folder, "reviews-study/data")
            words = (data / "tokens/reviews/words.json").read_bytes().count(b"\n") - 2
            disk = sum(path.stat().st_size for path in data.rglob("*"))
            sizes = " | ".join(f"{size / 1e9:.1f} GB" for size in (table.stat().st_size, peak, disk))
            print("| rows | words | time | file | peak memory | disk |")
            print(f"| {rows:,} | {words:,} | {seconds:.0f} s | {sizes} |", flush=True)


if __name__ == "__main__":
    main()
