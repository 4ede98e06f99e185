"""Print the test accuracy of the model that cross-validation picks, on public data sets, as a Markdown table."""

import argparse
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import polars as pl

import embedgrid
from benchmarks.inputs import SEED, shuffled_splits
from benchmarks.markdown import machine, print_header, print_row


class Target(NamedTuple):
    """The mean accuracy on `sets`, in percent, that we must reach and reach for."""

    title: str
    plan: str
    sets: list[str]
    must: float
    reach: float


_ENGLISH = ["banking77", "clinc150", "emotion", "customer-reviews", "ag-news", "sst5"]
_OTHER_LANGUAGES = ["japanese-topics", "indonesian-sentiment", "thai-sentiment"]
_TARGETS = {
    "english": Target("mean of six small English sets", "auto", [f"small/{name}" for name in _ENGLISH], 80.5, 83),
    "languages": Target("mean of three other languages", "auto", [f"small/{n}" for n in _OTHER_LANGUAGES], 79.5, 82),
    "banking77": Target("banking77, ten a class", "best", ["small/banking77"], 88, 89.8),
    "clinc150": Target("clinc150, ten a class", "best", ["small/clinc150"], 93.5, 94.8),
    "banking77-full": Target("banking77, whole", "best", ["more/banking77-full"], 93.5, 94.5),
    "imdb": Target("IMDB", "best", ["imdb"], 94, 95),
    "newsgroups": Target("20 Newsgroups, stripped", "best", ["newsgroups"], 77, 79),
}


def main() -> None:
    options, rows = _parser().parse_args(), []
    print(machine())
    print_header("Data", "Plan", "Training + test rows", "CV's pick", "CV accuracy", "Test accuracy")
    for target in (_TARGETS[name] for name in options.only):
        plan = options.plan or target.plan
        results = [_accuracy(name, plan, options) for name in target.sets]
        accuracy = mean(accuracy for accuracy, _ in results)
        is_comparable = plan == target.plan and all(is_whole for _, is_whole in results)
        verdicts = [_verdict(accuracy, level, is_comparable) for level in (target.must, target.reach)]
        rows.append([target.title, plan, f"{accuracy:.2f}", *verdicts])
    print_header("Data", "Plan", "Test accuracy", "Must", "Reach")
    for row in rows:
        print_row(*row)


def _accuracy(name: str, plan: str, options: argparse.Namespace) -> tuple[float, bool]:
    """Prints the set's row. Returns its test accuracy, and whether all its rows were used."""
    whole = _splits(name, options.data)
    most = options.sample or max(map(len, whole))
    train, test = (rows.sample(most, seed=SEED) if len(rows) > most else rows for rows in whole)
    study = embedgrid.compare(train.to_pandas(), test=test.to_pandas(), plan=plan, metric="accuracy")
    pick = study.leaderboard.loc[study.leaderboard["cv_accuracy"].idxmax()]
    scores = [f"{100 * pick[column]:.1f}" for column in ("cv_accuracy", "test_accuracy")]
    print_row(Path(name).name, plan, f"{len(train):,} + {len(test):,}", pick["candidate"], *scores)
    return 100 * pick["test_accuracy"], most >= max(map(len, whole))


def _splits(name: str, data: Path) -> list[pl.DataFrame]:
    if name == "newsgroups":  # Through scikit-learn, which strips the headers, footers and quotes.
        return list(shuffled_splits(name, None, None).values())
    return [pl.read_parquet(data / name / f"{split}.parquet", columns=["text", "label"]) for split in ("train", "test")]


def _verdict(accuracy: float, level: float, is_comparable: bool) -> str:
    return f"{level}: {'not comparable' if not is_comparable else 'met' if accuracy >= level else '**missed**'}"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks.accuracy", description=__doc__)
    layout = "holds small/NAME, more/banking77-full and imdb, each with train.parquet and test.parquet"
    parser.add_argument("data", metavar="FOLDER", type=Path, help=layout)
    names = list(_TARGETS)
    parser.add_argument("--only", metavar="ROW", nargs="+", choices=names, default=names, help=", ".join(names))
    parser.add_argument("--sample", metavar="N", type=int, help="use at most N rows of each split")
    parser.add_argument("--plan", help="use this plan for every row, such as fast for a baseline")
    return parser


if __name__ == "__main__":
    main()
