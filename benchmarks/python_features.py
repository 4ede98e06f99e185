"""Time the Python features on one corpus, in a process that `benchmarks.features` starts."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
import polars as pl
from hydra.utils import instantiate

from embedgrid import CbowClassifier, EmbeddingVectorizer, NbSvmClassifier, NgramVectorizer
from embedgrid.features.weightings import WEIGHTINGS
from embedgrid.runtime.folders import write_json
from embedgrid.runtime.settings import read_yaml
from embedgrid.study.templates import TEMPLATE
from embedgrid.text.regex_tokenizer import RegexTokenizer
from embedgrid.vectors.table import WordVectors


def features(rows: pl.DataFrame) -> Iterator[tuple[str, Callable[[], object]]]:
    """Each starts from raw text, but for vector training, which starts from tokens."""
    texts, labels = rows["text"], rows["label"].to_numpy()
    tokens = RegexTokenizer()(texts)
    # The values of the vectors have no effect on time.
    table = WordVectors(tokens.words, np.random.default_rng(0).random((len(tokens.words), 300), np.float32))
    for file in sorted((TEMPLATE / "conf" / "tokenizer").glob("*.yaml")):
        yield f"tokenizer: {file.stem}", partial(instantiate(read_yaml(file)), texts)
    for name in WEIGHTINGS:
        yield f"weighting: {name}", partial(EmbeddingVectorizer(table, name).fit_transform, texts)
    yield "TF-IDF of words and pairs", partial(NgramVectorizer((1, 2), min_df=2).fit_transform, texts)
    yield "character 2-5-grams", partial(NgramVectorizer((2, 5), analyzer="char_wb", min_df=2).fit_transform, texts)
    for file in sorted((TEMPLATE / "conf" / "embedding").glob("*_local.yaml")):
        yield f"train vectors: {file.stem}", partial(instantiate(read_yaml(file)).build, tokens, 0)
    for classifier in (NbSvmClassifier(), CbowClassifier(device="cpu")):
        yield f"{type(classifier).__name__}.fit", partial(classifier.fit, texts, labels)
        yield f"{type(classifier).__name__}.predict", partial(classifier.predict, texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("skipped", nargs="*", help="leave out the features whose names hold one of these")
    options = parser.parse_args()
    seconds = {}
    for name, feature in features(pl.read_parquet(options.texts)):
        if not any(part in name for part in options.skipped):
            start = perf_counter()
            feature()
            seconds[name] = perf_counter() - start
    write_json(options.out, seconds)


if __name__ == "__main__":
    main()
