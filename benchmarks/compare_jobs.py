"""The speed table's rows on a whole comparison, and on fitting tags."""

import sys
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.inputs import SEED
from benchmarks.markdown import duration, gigabytes, print_row
from benchmarks.measuring import measure
from benchmarks.race import COLUMNS, USUAL_REPEATS, Check, Race, Side, print_result
from embedgrid.runtime.folders import remove

_BESIDE = "six scikit-learn pipelines"
_SHORT_CHARACTERS = 120
_MARGIN = 0.04


def compare_command(race: Race) -> None:
    for name, file in _small_files(race).items():
        ours, peer = Side("embedgrid compare"), Side("six_pipelines.py")
        study = race.folder / "compared"
        for _ in range(race.options.repeats or USUAL_REPEATS):
            remove(study)
            for side, command in (
                (ours, ["embedgrid", "compare", file, "--plan", "fast", "--out", study]),
                (peer, [sys.executable, "benchmarks/six_pipelines.py", file]),
            ):
                measured = measure(*command)
                side.times.append(measured.seconds)
                side.peak_bytes = max(side.peak_bytes, measured.peak_bytes)
        best = pl.read_csv(study / "reports/leaderboard.csv")["cv_macro_f1"][0]
        method = "whole processes; ours also tunes, tests, refits, reports, and records in git, DVC and MLflow"
        check = _scores(best, float(measured.lines[-1][1]))
        print_result(f"`compare --plan fast`, {name}", _BESIDE, peer, ours, (0.4, 1), check, method)


def compare_in_python(race: Race) -> None:
    files = [(name, file, (1, 2)) for name, file in _small_files(race).items()]
    for name, file, targets in [*files, ("10,000 reviews", _reviews(race, 10_000), (3, 6))]:
        ours, peer = (Side(f"comparing.{side}", {"file": str(file)}) for side in ("embedgrid", "scikit_learn"))
        race.run(ours, peer)
        check = _scores(float(ours["score"]), float(peer["score"]))
        print_result(f"`embedgrid.compare`, {name}", _BESIDE, peer, ours, targets, check, "after a warm-up on 60 rows")


def many_classes(race: Race) -> None:
    """Five texts of made-up words for each of 1,000 classes. Most hold their class's own word."""
    random, file, study = np.random.default_rng(SEED), race.folder / "classes.csv", race.folder / "classes"
    words = np.array(["".join(word) for word in random.choice(list("abcdefghijklmnopqrstuvwxyz"), (6000, 6))])
    labels, texts = np.arange(1000).repeat(5), words[random.integers(1000, 6000, (5000, 6))]
    texts[:, 0] = np.where(random.random(5000) < 0.75, words[labels], texts[:, 0])
    pl.DataFrame({"text": [" ".join(text) for text in texts], "label": labels}).write_csv(file)
    measured = measure("embedgrid", "compare", file, "--plan", "fast", "--out", study)
    size = sum({path.stat().st_ino: path.stat().st_size for path in study.rglob("*") if path.is_file()}.values())
    met = [
        "met" if is_met else "**missed**" for is_met in (measured.seconds < 40 and size < 150e6, measured.seconds < 10)
    ]
    cells = [
        duration(measured.seconds),
        "-",
        f"40 s, 150 MB: {met[0]}",
        f"10 s: {met[1]}",
        gigabytes(measured.peak_bytes),
    ]
    print_row("`compare --plan fast`, 1,000 classes", "-", "-", *cells, f"{size / 1e6:.0f} MB on disk", "5,000 rows")


def tags(race: Race) -> None:
    if not race.options.tagged:
        return print_row(
            "fitting tags", "scikit-learn", "skipped", *["-"] * (len(COLUMNS) - 4), "name sets with --tagged"
        )
    for folder in race.options.tagged:
        ours, peer = (Side(f"tagging.{side}", {"folder": folder}) for side in ("embedgrid", "scikit_learn"))
        race.run(ours, peer)
        found = ", ".join(f"{name} {peer[name]:.3f}, ours {ours[name]:.3f}" for name in ("macro_f1", "micro_f1"))
        check = Check(all(ours[name] >= peer[name] - 0.005 for name in ("macro_f1", "micro_f1")), found)
        method = "TF-IDF of words and pairs, and an SVM for each tag with C = 1 and a threshold of 0"
        print_result(
            f"fitting tags, {Path(folder).name}", "one-vs-rest LinearSVC", peer, ours, (3, None), check, method
        )


def _small_files(race: Race) -> dict[str, Path]:
    return {
        "300 short texts": _reviews(race, 300, _SHORT_CHARACTERS),
        "1,000 short texts": _reviews(race, 1000, _SHORT_CHARACTERS),
        "300 reviews": _reviews(race, 300),
    }


def _reviews(race: Race, rows: int, characters: int | None = None) -> Path:
    file, reviews = race.folder / f"{rows}-{characters}.csv", pl.read_parquet(race.folder / "imdb/train.parquet")[:rows]
    reviews.with_columns(pl.col("text").str.slice(0, characters)).write_csv(file)
    return file


def _scores(ours: float, peer: float) -> Check:
    """Ours cross-validates on four fifths of the rows, as it holds out the rest."""
    return Check(ours >= peer - _MARGIN, f"best CV macro-F1 {peer:.3f}, ours {ours:.3f} on a fifth fewer rows")
