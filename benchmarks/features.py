"""Time each feature once through Python, DVC and the command line, on four kinds of text, and print Markdown tables."""

import argparse
import os
import re
import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.inputs import SEED, add_data_options, shuffled_splits
from benchmarks.invented_text import invented_texts
from benchmarks.markdown import duration, gigabytes, machine, print_header, print_row
from benchmarks.measuring import Measured, measure
from benchmarks.studies import make_study
from embedgrid import load_vectors
from embedgrid.runtime.folders import read_json

Column = dict[str, str]

_LARGE = "IMDB × 10"
# gensim would need many minutes for each of these on the large corpus.
_TOO_SLOW = ("word2vec_local", "fasttext_local")
_CELL = "glove_local+sif+logistic"
# The least that runs every kind of stage.
_PLAN = {
    "datasets": ["table"],
    "candidates": ["tfidf+naive_bayes", "complement_nb"],
    "blend": ["tfidf+naive_bayes", "complement_nb"],
    "grid": {"datasets": ["table"], "embeddings": ["glove_local"], "weightings": ["sif"], "models": ["logistic"]},
}
_LOAD_MODEL = """
import time, embedgrid
start = time.perf_counter()
embedgrid.load_model("models/table").predict(["One text."])
print(time.perf_counter() - start)
"""
_METHOD = """\
Single runs; "-" was left out to save time. A library's import counts in the first Python row that needs it.
The text that is not English is made-up words in four scripts. IMDB × 10 repeats the training split, so its vocabulary
does not grow. A stage's time includes DVC's own work; `publish` saves the model and logs to MLflow."""


def through_python(texts: Path) -> Column:
    out = texts.with_suffix(".json")
    skipped = _TOO_SLOW if texts.stem == _LARGE else ()
    measured = measure(sys.executable, "-m", "benchmarks.python_features", texts, out, *skipped)
    times = {feature: duration(seconds) for feature, seconds in read_json(out).items()}
    return times | {"peak memory": gigabytes(measured.peak_bytes)}


def through_dvc(texts: Path) -> Column:
    study = texts.with_suffix("")
    make_study(study, "fast", {"params.yaml": _PLAN, "conf/dataset/table.yaml": {"path": str(texts)}})
    first, again = (measure("dvc", "repro", folder=study) for _ in range(2))
    starts = [(at, found[1]) for at, line in first.lines if (found := re.match(r"> embedgrid stage (.+)", line))]
    spans = pairwise([(0.0, "DVC's start-up"), *starts, (first.seconds, "")])
    stages = {stage.replace(" table", ""): duration(end - start) for (start, stage), (end, _) in spans}
    return stages | {"the whole `dvc repro`": _cell(first), "`dvc repro`, unchanged": _cell(again)}


def through_command_line(texts: Path) -> Column:
    study = texts.with_suffix("")
    commands: dict[str, list[object]] = {
        "--help": [],
        "init": [f"{study} new"],
        "compare": [texts, "--plan", "fast", "--out", f"{study} compared"],
        "run": ["model=svm"],
        "predict": ["models/table", texts, "--output", texts.with_suffix(".csv")],
        "save": [_CELL, "saved"],
        "neighbours": ["saved", load_vectors(study / "data/vectors/table/glove_local").words[0]],
    }
    column = {f"`{verb}`": _cell(measure("embedgrid", verb, *rest, folder=study)) for verb, rest in commands.items()}
    _, seconds = measure(sys.executable, "-c", _LOAD_MODEL, folder=study).lines[-1]
    return column | {"`load_model` and one label, in a new Python": duration(float(seconds))}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.features", description=__doc__)
    add_data_options(parser)
    parser.add_argument("--newsgroups", metavar="PATH", type=os.path.abspath, help="a local 20news-bydate.tar.gz")
    corpora = _corpora(parser.parse_args())
    print(f"{machine()}; {', '.join(f'{len(rows):,}' for rows in corpora.values())} texts.", _METHOD, sep="\n")
    with TemporaryDirectory(prefix="embedgrid-features-") as folder:
        files = {name: Path(folder) / f"{name}.parquet" for name in corpora}
        for name, file in files.items():
            corpora.pop(name).write_parquet(file)
        _print_table("Python", through_python, files)
        _print_table("DVC", through_dvc, files)
        _print_table("Command line", through_command_line, files)


def _corpora(options: argparse.Namespace) -> dict[str, pl.DataFrame]:
    imdb = shuffled_splits("imdb", options.imdb, options.sample)["train"]
    return {
        "200 short texts": imdb[:200].with_columns(pl.col("text").str.head(120)),
        "20 Newsgroups": shuffled_splits("newsgroups", options.newsgroups, options.sample)["train"],
        "Not English": invented_texts(options.sample or 2_000, SEED),
        _LARGE: pl.concat([imdb] * 10),
    }


def _print_table(title: str, time_column: Callable[[Path], Column], files: dict[str, Path]) -> None:
    columns = [time_column(file) for file in files.values()]
    print_header(title, *files)
    for feature in dict.fromkeys(feature for column in columns for feature in column):
        print_row(feature, *(column.get(feature, "-") for column in columns))


def _cell(measured: Measured) -> str:
    return f"{duration(measured.seconds)}, {gigabytes(measured.peak_bytes)}"


if __name__ == "__main__":
    main()
