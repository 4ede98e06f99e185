"""`embedgrid compare`, untuned, on short, few and skewed texts: python -m benchmarks.small_data"""

import tempfile
from pathlib import Path

import polars as pl

from benchmarks.markdown import duration, print_header, print_row
from benchmarks.measuring import measure
from embedgrid.corpora.newsgroups import Newsgroups
from embedgrid.corpora.sample import Sample


def cases() -> dict[str, tuple[pl.DataFrame, pl.DataFrame]]:
    sentences, reviews, posts = (each.fetch(0) for each in (Sample(source="rotten_tomatoes"), Sample(), Newsgroups()))

    def skewed(rows: pl.DataFrame) -> pl.DataFrame:
        common, rare = (rows.filter(label=label) for label in ("pos", "neg"))
        return pl.concat([common, rare.head(len(common) // 19)])

    return {
        "20 Newsgroups, stripped": (posts.train.sample(2000, seed=0), posts.test),
        "Rotten Tomatoes sentences": (sentences.train, sentences.test),
        "a few of those": (sentences.train.sample(300, seed=0), sentences.test),
        "IMDB, 95% positive": (skewed(reviews.train), skewed(reviews.test)),
    }


def main() -> None:
    print_header(
        "Data", "Rows", "CV picks", "CV macro-F1", "Test macro-F1", "`nbsvm`, test", "`majority`, test", "Time"
    )
    for name, (train, test) in cases().items():
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            for split, rows in (("train", train), ("test", test)):
                rows.select("text", "label").write_csv(folder / f"{split}.csv")
            run = measure("embedgrid", "compare", "train.csv", "--test", "test.csv", "--plan", "fast", folder=folder)
            board = pl.read_csv(folder / "train-study/reports/leaderboard.csv")
        tested = dict(board.select("candidate", "test_macro_f1").rows())
        winner = board["candidate"][0]
        scores = (board["cv_macro_f1"][0], tested[winner], tested["nbsvm"], tested["majority"])
        print_row(name, f"{len(train):,}", f"`{winner}`", *(f"{100 * s:.1f}" for s in scores), duration(run.seconds))


if __name__ == "__main__":
    main()
