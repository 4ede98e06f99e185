"""The stages that fit models: a candidate, the blend, and the winner once more for the user."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np

from embedgrid.evaluation.result_files import SKIPPED_FILE, load_result, save_result
from embedgrid.evaluation.results import Parts, ranked
from embedgrid.features.word_table import WordTable
from embedgrid.inference.saving import read_model
from embedgrid.pipeline.stages.graph import Spec
from embedgrid.pipeline.stages.stored_dataset import open_dataset
from embedgrid.runtime.errors import UnsuitedError
from embedgrid.runtime.folders import content_of, digest, read_json
from embedgrid.runtime.imports import importing_from
from embedgrid.storage.files import pack, read_files, write_files
from embedgrid.study.components import build_candidate
from embedgrid.study.encodings import Encodings
from embedgrid.study.final_model import final_model
from embedgrid.study.scoring import Identity, Scored, score_blend, score_candidate
from embedgrid.text.documents import StoredDocuments
from embedgrid.vectors.table import WordVectors


def train(
    spec: Spec,
    out: Path,
    fetch: Path,
    split: Path,
    tokenise: Path,
    featurise: Path,
    encode: Path,
    vectors: Path | None = None,
) -> None:
    dataset = open_dataset(fetch, np.load(split / "folds.npy"), encode)
    candidate = build_candidate(spec["config"], WordTable.of(WordVectors.load(vectors)) if vectors else None)
    for number, key in enumerate(dataset.text_keys):
        rows = slice(number * len(dataset.folds.of_row), (number + 1) * len(dataset.folds.of_row))
        documents = StoredDocuments(partial(dataset.train.column, key), tokenise, featurise, rows)
        dataset.train.keep(key, candidate.columns[0].tokenizer, documents)
    inputs = [content_of(folder) for folder in (fetch, split, tokenise, vectors) if folder]
    identity = Identity(
        spec["name"],
        Parts(**spec["choices"]),
        spec["config"],
        digest([spec | {"name": None}, inputs]),
        read_json(vectors / "coverage.json") if vectors else None,
    )
    seconds = Encodings.load(encode).seconds.get(spec["encoder"], 0)
    _save(partial(score_candidate, candidate, identity, dataset, seconds), out, encode)


def blend(spec: Spec, out: Path, fetch: Path, split: Path, encode: Path, **results: Path) -> None:
    if not results:
        (out / "none.txt").write_text("This plan has no blend.\n", encoding="utf-8")
        return
    dataset = open_dataset(fetch, np.load(split / "folds.npy"), encode)
    members = [
        Scored(load_result(folder), read_files(folder / "model", [encode])) for folder in _scored(results.values())
    ]
    with importing_from(Path()):
        _save(partial(score_blend, members, dataset, spec["code"]), out, encode)


def refit(spec: Spec, out: Path, fetch: Path, encode: Path, **results: Path) -> None:
    """The best of `results`, as the user gets it."""
    if not (folders := _scored(results.values())):
        reason = (next(iter(results.values())) / SKIPPED_FILE).read_text(encoding="utf-8")
        raise UnsuitedError(f"no model was trained, as {reason.strip()}; use svm or nbsvm")
    winner = ranked(map(load_result, folders))[0]
    assert winner.folder
    dataset = open_dataset(fetch, winner.validation.folds, encode)
    model = read_model(winner.folder / "model", winner.outside_classes, [encode])
    write_files(pack(final_model(model, winner, dataset)), out / "model", [encode])


def _scored(results: Iterable[Path]) -> list[Path]:
    return [folder for folder in results if not (folder / SKIPPED_FILE).exists()]


def _save(score: Callable[[], Scored], out: Path, encodings: Path) -> None:
    try:
        scored = score()
    except UnsuitedError as error:
        (out / SKIPPED_FILE).write_text(f"{error}\n", encoding="utf-8")
        print(f"Skipped: {error}")
        return
    write_files(scored.files, out / "model", [encodings])
    save_result(scored.result, out)
    print(f"{scored.result.name}: CV {scored.result.metric} {scored.result.cv_score:.4f}")
