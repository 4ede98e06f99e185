"""From a candidate, or the members of a blend, to a result and a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from embedgrid.evaluation.cross_validation import Validated, cross_validate, cross_validate_blend
from embedgrid.evaluation.results import BLEND, Costs, Parts, Result, Validation
from embedgrid.features.encoders import SentenceEncoder
from embedgrid.inference.text_model import TextModel
from embedgrid.models.candidate import Candidate
from embedgrid.runtime.errors import InputError, UnsuitedError
from embedgrid.runtime.folders import digest
from embedgrid.runtime.secrets import without_secrets
from embedgrid.storage.files import Files, pack, unpack
from embedgrid.study.dataset import Dataset
from embedgrid.text.inputs import Inputs

_WARM_UP_TEXTS = 5
_TIMED_TEXTS = 40  # For a model whose sentence vectors are known already, and must be made afresh to time it.


class Scored(NamedTuple):
    result: Result
    files: Files  # The model, fitted on the training rows alone.

    def model(self) -> TextModel:
        return unpack(self.files, self.result.outside_classes)


@dataclass(frozen=True)
class Identity:
    """What a result is called, and what it was made from."""

    name: str
    parts: Parts
    config: dict[str, Any]
    fingerprint: str
    coverage: dict[str, float] | None = None  # Of the training texts by its word vectors.


def score_candidate(candidate: Candidate, identity: Identity, dataset: Dataset, encoding_seconds: float = 0) -> Scored:
    """`encoding_seconds` is what its sentence vectors cost, which counts as part of a fit."""
    training = dataset.training(identity.config)
    if training.metric not in dataset.task.metrics:
        raise InputError(f"cv.metric is {training.metric}; for these labels, use {' or '.join(dataset.task.metrics)}")
    candidate = candidate.for_table(dataset.columns, dataset.task)
    validated = cross_validate(candidate, dataset.train, training, dataset.folds, identity.name)
    validated = replace(validated, fit_seconds=validated.fit_seconds + encoding_seconds)
    model = TextModel(dataset.task, dataset.columns, [validated.fitted.compacted()], validated.decision)
    notes: dict[str, Any] = validated.fitted.model.notes() | {"device": candidate.pick_device(training.device)}
    if len(dataset.columns) > 1:
        pairs = zip(dataset.columns, validated.fitted.columns, strict=True)
        notes["chosen"] = notes.get("chosen", {}) | {
            f"weight of {each.name}": round(own.weight, 3) for each, own in pairs
        }
    return _scored(model, validated, identity, dataset, notes)


def score_blend(members: Sequence[Scored], dataset: Dataset, code: str = "") -> Scored:
    if len(members) < 2:
        raise UnsuitedError("fewer than two of its members suit this data")
    results = [member.result for member in members]
    config = {key: results[0].config[key] for key in ("seed", "cv", "tokenizer")}
    config |= {"device": None, "model": {"members": [result.name for result in results]}}
    parts = Parts(results[0].parts.tokenizer, "scores", model=BLEND)
    identity = Identity(BLEND, parts, config, digest([code, [result.fingerprint for result in results]]))
    scores, predicted = ([result.validation.read(name) for result in results] for name in ("scores", "predicted"))
    validated = cross_validate_blend(scores, predicted, dataset.training(config), dataset.folds)

    kept, blend = validated.fitted
    models = [members[number].model() for number in kept]
    decision = validated.decision if blend else models[0].decision
    model = TextModel(dataset.task, dataset.columns, [each.members[0] for each in models], decision, blend)
    weights = blend.calibration.weights if blend else [1.0]
    chosen = {results[number].name: round(float(weight), 3) for number, weight in zip(kept, weights, strict=True)}
    device = "cuda" if any(results[number].device == "cuda" for number in kept) else "cpu"
    # A blend costs what its members cost.
    validated = replace(
        validated,
        fit_seconds=validated.fit_seconds + sum(results[number].costs.fit_seconds for number in kept),
        cv_seconds=validated.cv_seconds + sum(result.costs.cv_seconds for result in results),
    )
    return _scored(model, validated, identity, dataset, {"chosen": chosen, "device": device})


def _scored(
    model: TextModel, validated: Validated[Any], identity: Identity, dataset: Dataset, notes: dict[str, Any]
) -> Scored:
    task, folds, training = dataset.task, dataset.folds, dataset.training(identity.config)
    files, outside_classes = pack(model), model.outside_classes()
    # The test scores come from the model as it is stored, on raw text.
    predicted, speed = _timed_predictions(unpack(files, outside_classes), dataset.test)
    test_labels = task.targets(dataset.test.column("label"))
    by_fold = [(training.labels[rows], validated.predicted[rows]) for rows in map(folds.held, range(len(folds)))]
    arrays = (training.labels, folds.of_row, training.groups, validated.predicted, validated.scores)
    result = Result(
        dataset=dataset.name,
        name=identity.name,
        parts=identity.parts,
        task=task,
        metric=training.metric,
        fold_scores={metric: [task.score(metric, *fold) for fold in by_fold] for metric in task.metrics},
        test_scores={metric: task.score(metric, test_labels, predicted) for metric in task.metrics},
        columns=dataset.columns,
        test_rows=len(test_labels),
        costs=Costs(validated.fit_seconds, validated.cv_seconds, speed, sum(map(len, files.values()))),
        validation=Validation(dict(zip(Validation.NAMES, arrays, strict=True)).__getitem__),
        config=without_secrets({"dataset": dataset.source, **identity.config}),
        fingerprint=identity.fingerprint,
        data_fingerprint=dataset.fingerprint,
        folds_fingerprint=dataset.folds_fingerprint,
        coverage=identity.coverage,
        outside_classes=outside_classes,
        **notes | {"chosen": notes.get("chosen", {}) | model.decision.chosen()},
    )
    return Scored(result, files)


def _timed_predictions(model: TextModel, test: Inputs) -> tuple[np.ndarray, float]:
    """The predictions, and how many texts the model labels in a second."""
    fresh = Inputs(test.column)  # With nothing tokenised or encoded yet.
    has_encodings = any(isinstance(member.features, SentenceEncoder) for member in model.members)
    timed = fresh.take(slice(_TIMED_TEXTS)) if has_encodings else fresh
    model.scores(fresh.take(slice(_WARM_UP_TEXTS)))  # Imports and look-up tables are no part of the speed.
    start = perf_counter()
    scores = model.scores(timed)
    speed = len(scores) / (perf_counter() - start)
    return model.decision.apply(model.scores(test) if has_encodings else scores), speed
