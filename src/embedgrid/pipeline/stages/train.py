"""The stages that write a result: a candidate's or a blend's scores, out-of-fold predictions and saved model."""

from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from embedgrid.evaluation.cross_validation import Validated, cross_validate, cross_validate_blend
from embedgrid.evaluation.results import RESULT_FORMAT, Result
from embedgrid.features.word_table import WordTable
from embedgrid.models.base import Training
from embedgrid.models.metrics import METRICS, score
from embedgrid.models.saving import load_model, save_model
from embedgrid.models.text_model import TextModel
from embedgrid.pipeline.stages.prepare import Spec, read_column
from embedgrid.runtime.folders import content_of, digest, file_digest, read_json, write_json
from embedgrid.study.components import build_candidate
from embedgrid.text.documents import StoredDocuments
from embedgrid.vectors.table import WordVectors

_WARM_UP_TEXTS = 100


def train(
    spec: Spec, out: Path, corpus: Path, folds: Path, tokens: Path, features: Path, vectors: Path | None = None
) -> None:
    config = spec["config"]
    candidate = build_candidate(config, WordTable.of(WordVectors.load(vectors)) if vectors else None)
    documents = StoredDocuments(lambda: read_column(corpus, "train", "text"), tokens, features)
    training, fold_of_row = _training(config, folds)
    validated = cross_validate(candidate, documents, training, fold_of_row, spec["name"])
    inputs = [content_of(folder) for folder in (corpus, folds, tokens, vectors) if folder]
    fields = {
        "candidate": spec["name"],
        **spec["choices"],
        "coverage": read_json(vectors / "coverage.json") if vectors else None,
        "history": {},
        "chosen": {},
        **validated.fitted.model.notes(),
        "fingerprint": digest([spec | {"name": None}, inputs]),
    }
    _write_result(out, fields, config, TextModel([], [validated.fitted]), validated, corpus, folds)


def blend(spec: Spec, out: Path, corpus: Path, folds: Path, **members: Path) -> None:
    if not members:
        (out / "none.txt").write_text("This plan has no blend.\n", encoding="utf-8")
        return
    results = [Result.load(folder) for folder in members.values()]
    config = {key: results[0].fields["config"][key] for key in ("seed", "cv", "tokenizer")}
    config |= {"device": None, "model": {"members": spec["members"]}}
    validated = cross_validate_blend([result.validation["scores"] for result in results], *_training(config, folds))
    weights = validated.fitted.calibration.weights
    fields = {
        "candidate": "blend",
        "tokenizer": results[0].fields["tokenizer"],
        "features": "scores",
        **dict.fromkeys(("embedding", "weighting", "coverage")),
        "model": "blend",
        "history": {},
        "chosen": {name: round(float(weight), 3) for name, weight in zip(members, weights, strict=True)},
        "fingerprint": digest([spec, [result.fields["fingerprint"] for result in results]]),
        # A blend costs what its members cost.
        **{key: getattr(validated, key) + sum(r.fields[key] for r in results) for key in ("fit_seconds", "cv_seconds")},
    }
    model = TextModel([], [load_model(folder / "model").members[0] for folder in members.values()], validated.fitted)
    _write_result(out, fields, config, model, validated, corpus, folds)


def _training(config: dict[str, Any], folds: Path) -> tuple[Training, np.ndarray]:
    labels, groups, fold_of_row = (np.load(folds / f"{name}.npy") for name in ("labels", "groups", "folds"))
    classes = len(read_json(folds / "classes.json"))
    return Training(
        labels, classes, groups, config["seed"], config["cv"]["metric"], config["device"] or "cpu"
    ), fold_of_row


def _write_result(
    out: Path, fields: Spec, config: Spec, model: TextModel, validated: Validated[Any], corpus: Path, folds: Path
) -> None:
    training, fold_of_row = _training(config, folds)
    source = read_json(corpus / "source.json")
    model.classes, model.text_column = read_json(folds / "classes.json"), source["dataset"].get("text")
    model_bytes = save_model(model, out / "model")
    np.savez(
        out / "validation.npz",
        labels=training.labels,
        groups=training.groups,
        folds=fold_of_row,
        scores=validated.scores,
    )

    called = validated.scores.argmax(axis=1)
    by_fold = [fold_of_row == fold for fold in range(fold_of_row.max() + 1)]
    fold_scores = {m: [score(m, training.labels[rows], called[rows]) for rows in by_fold] for m in METRICS}
    result = {
        "format": RESULT_FORMAT,
        "dataset": source["name"],
        "fit_seconds": validated.fit_seconds,
        "cv_seconds": validated.cv_seconds,
        **fields,
        "metric": training.metric,
        **{f"cv_{metric}": float(np.mean(scores)) for metric, scores in fold_scores.items()},
        **{f"cv_{metric}_std": float(np.std(scores)) for metric, scores in fold_scores.items()},
        **_test_scores(load_model(out / "model"), corpus),
        "fold_scores": fold_scores,
        "model_bytes": model_bytes,
        "classes": model.classes,
        "data_fingerprint": digest([file_digest(corpus / f"{split}.parquet") for split in ("train", "test")]),
        "folds_fingerprint": digest([content_of(corpus), content_of(folds)]),
        "config": {"dataset": source["dataset"], **config},
    }
    write_json(out / "result.json", result)
    print(f"{result['candidate']}: CV {training.metric} {result[f'cv_{training.metric}']:.4f}")


def _test_scores(model: TextModel, corpus: Path) -> dict[str, float]:
    """From the model as saved, on raw text."""
    texts, labels = (read_column(corpus, "test", column) for column in ("text", "label"))
    model.log_probabilities(texts[:_WARM_UP_TEXTS])  # Imports and look-up tables are no part of the speed.
    start = perf_counter()
    called = model.log_probabilities(texts).argmax(axis=1)
    speed = len(texts) / (perf_counter() - start)
    known = [*model.classes, *sorted(set(labels.unique()) - set(model.classes))]
    truth = labels.replace_strict(known, range(len(known))).to_numpy()
    return {f"test_{metric}": score(metric, truth, called) for metric in METRICS} | {"predict_texts_per_second": speed}
