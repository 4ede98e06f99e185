"""The stages before training. Each imports what it needs, because DVC starts a process for each."""

from pathlib import Path

from embedgrid.pipeline.stages.graph import Spec
from embedgrid.runtime.folders import write_json
from embedgrid.runtime.secrets import without_secrets
from embedgrid.study.components import build

# What DVC makes `train` wait for: it is the same whichever encoders the folder holds.
_ENCODED_MARK = "encoded.txt"


def fetch(spec: Spec, out: Path) -> None:
    from embedgrid.corpora.check import describe

    corpus = build("dataset", spec["dataset"]).fetch(spec["seed"])
    corpus.save(out)
    write_json(out / "source.json", {"name": spec["name"], "dataset": without_secrets(spec["dataset"])})
    print(describe(corpus.check))


def split(spec: Spec, out: Path, fetch: Path) -> None:
    import numpy as np

    from embedgrid.corpora.corpus import Corpus
    from embedgrid.study.dataset import CorpusRows

    folds = CorpusRows(Corpus.load(fetch)).assign_folds(spec["folds"], spec["stratified"], spec["seed"])
    np.save(out / "folds.npy", folds.of_row)


def tokenise(spec: Spec, out: Path, fetch: Path) -> None:
    """Only the training split: test texts meet nothing but the saved model."""
    from embedgrid.corpora.corpus import Corpus
    from embedgrid.study.dataset import CorpusRows

    build("tokenizer", spec["tokenizer"])(CorpusRows(Corpus.load(fetch)).training_texts()).save(out)


def featurise(spec: Spec, out: Path, tokenise: Path) -> None:
    from embedgrid.text.documents import count_words, save_counts
    from embedgrid.text.tokens import Tokens

    save_counts(count_words(Tokens.load(tokenise)), out)


def encode(spec: Spec, out: Path, fetch: Path) -> None:
    """The sentence vectors of all rows, and the one copy of each encoder that the study's results share."""
    (out / _ENCODED_MARK).write_text("The texts are encoded.\n", encoding="utf-8")
    if not spec["encoders"]:
        return
    from embedgrid.corpora.corpus import Corpus
    from embedgrid.storage.files import large_files, pack
    from embedgrid.study.dataset import CorpusRows
    from embedgrid.study.encodings import Encodings, cut_text_findings

    encoders = [build("features", each["features"]) for each in spec["encoders"]]
    for encoder in encoders:
        encoder.device = spec["device"]
    encodings = Encodings.of(encoders, CorpusRows(Corpus.load(fetch)))
    encodings.save(out)
    for encoder in encoders:
        for name, content in large_files(pack(encoder)).items():
            (out / name).write_bytes(content)
    for finding in cut_text_findings(encodings.cut_texts):
        print(f"  ! {finding['message']}")


def vectors(spec: Spec, out: Path, tokenise: Path) -> None:
    from embedgrid.text.tokens import Tokens
    from embedgrid.vectors.coverage import coverage

    training = Tokens.load(tokenise)
    table = build("embedding", spec["embedding"]).build(training, spec["seed"])
    table.save(out)
    shares = coverage(table, training)
    write_json(out / "coverage.json", shares)
    print(f"The vectors cover {shares['tokens']:.1%} of the training tokens and {shares['words']:.1%} of the words.")
