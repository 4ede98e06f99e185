"""The stages before training. Each is a function from a spec and input folders to an output folder."""

from pathlib import Path
from typing import Any

from embedgrid.runtime.folders import write_json
from embedgrid.study.components import build

Spec = dict[str, Any]


def fetch(spec: Spec, out: Path) -> None:
    from embedgrid.corpora.check import describe

    source = build("dataset", spec["dataset"])
    corpus = source.fetch(spec["seed"])
    corpus.save(out)
    write_json(out / "source.json", {"name": spec["name"], "dataset": spec["dataset"]})
    print(describe(corpus.check))


def split(spec: Spec, out: Path, corpus: Path) -> None:
    import numpy as np
    import polars as pl

    from embedgrid.corpora.splits import assign_folds

    train = pl.read_parquet(corpus / "train.parquet", columns=["label", "group"], glob=False)
    classes = train["label"].unique().sort().to_list()
    labels = train["label"].cast(pl.Enum(classes)).to_physical().to_numpy().astype(np.int32)
    groups = train["group"].to_numpy()
    folds = assign_folds(labels, groups, spec["folds"], spec["seed"], spec["stratified"])
    for name, values in (("labels", labels), ("groups", groups), ("folds", folds)):
        np.save(out / f"{name}.npy", values)
    write_json(out / "classes.json", classes)


def tokenise(spec: Spec, out: Path, corpus: Path) -> None:
    """Only the training split: test texts meet nothing but the saved model."""
    build("tokenizer", spec["tokenizer"])(read_column(corpus, "train", "text")).save(out)


def featurise(spec: Spec, out: Path, tokens: Path) -> None:
    from embedgrid.text.documents import count_words, save_counts
    from embedgrid.text.tokens import Tokens

    save_counts(count_words(Tokens.load(tokens)), out)


def vectors(spec: Spec, out: Path, tokens: Path) -> None:
    from embedgrid.text.tokens import Tokens
    from embedgrid.vectors.coverage import coverage

    training = Tokens.load(tokens)
    table = build("embedding", spec["embedding"]).build(training, spec["seed"])
    table.save(out)
    shares = coverage(table, training)
    write_json(out / "coverage.json", shares)
    print(f"The vectors cover {shares['tokens']:.1%} of the training tokens and {shares['words']:.1%} of the words.")


def read_column(corpus: Path, split: str, column: str) -> Any:
    import polars as pl

    return pl.read_parquet(corpus / f"{split}.parquet", columns=[column], glob=False)[column]
