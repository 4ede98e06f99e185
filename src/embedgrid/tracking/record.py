"""What MLflow shows of one candidate: its parameters, metrics, tags and files."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from embedgrid.runtime.folders import file_digest
from embedgrid.runtime.secrets import without_secrets

if TYPE_CHECKING:
    from embedgrid.evaluation.results import Result

FINGERPRINT_TAG = "embedgrid.fingerprint"
DATA_TAG = "data_fingerprint"
UPLOAD_TAG = "embedgrid.upload."
MODEL_TAG = f"{UPLOAD_TAG}model"

Attachments = Mapping[str, Sequence[Path]]
Models = Mapping[str, Path]

_COMPONENTS = ("dataset", "tokenizer", "features", "embedding", "weighting", "model")
_COSTS = ("fit_seconds", "cv_seconds", "predict_texts_per_second", "model_bytes")


@dataclass(frozen=True)
class Upload:
    """An attachment or a model. A run gets `tag` and `value` once it holds the files whole."""

    tag: str
    value: str
    files: list[Path]


@dataclass(frozen=True)
class Record:
    """Plain values, so that a process which has imported nothing but MLflow can log them."""

    name: str
    metric: str
    tags: dict[str, str]
    parameters: dict[str, str]
    metrics: dict[str, list[float]]
    documents: dict[str, Any]  # JSON, by file name
    uploads: list[Upload]

    @property
    def fingerprint(self) -> str:
        return self.tags[FINGERPRINT_TAG]

    @property
    def data(self) -> tuple[str, str]:
        """The data set's name, and the fingerprint of its rows."""
        return self.parameters["dataset"], self.tags[DATA_TAG]


def records_of(results: Sequence[Result], attachments: Attachments | None, models: Models | None) -> list[Record]:
    """One for each fingerprint, by which `attachments` and `models` are keyed."""
    distinct = {result.fingerprint: result for result in results}
    return [
        _record(result, _uploads((attachments or {}).get(fingerprint, ()), (models or {}).get(fingerprint)))
        for fingerprint, result in distinct.items()
    ]


def score_names(metric: str) -> tuple[str, str, str]:
    return f"cv_{metric}", f"cv_{metric}_std", f"test_{metric}"


def _record(result: Result, uploads: list[Upload]) -> Record:
    from embedgrid.evaluation.result_files import result_json

    fields = without_secrets(result_json(result))  # Version 0.1 stored URLs whole.
    parameters, part_settings = _settings(fields)
    # Compare makes an axis of each parameter that differs. The cells of a grid should differ in their parts alone.
    is_grid_cell = result.name == "+".join(parameters[part] for part in ("embedding", "weighting", "model"))
    return Record(
        name=without_secrets(result.name),
        metric=result.metric,
        tags=_tags(fields) | part_settings,
        parameters=parameters if is_grid_cell else parameters | part_settings,
        metrics=_metrics(fields),
        documents={"config.json": fields["config"], "result.json": fields},
        uploads=uploads,
    )


def _uploads(attachments: Sequence[Path], model: Path | None) -> list[Upload]:
    uploads = [
        Upload(f"{UPLOAD_TAG}file.{_legal(path.name)}", file_digest(path), [path.absolute()]) for path in attachments
    ]
    if model:
        from embedgrid.tracking.mlflow_model import model_files

        uploads.append(Upload(MODEL_TAG, "logged", model_files(model.absolute())))
    return uploads


def _tags(fields: Mapping[str, Any]) -> dict[str, str]:
    return dict(_flatten(fields["chosen"], "chosen.")) | {
        FINGERPRINT_TAG: fields["fingerprint"],
        DATA_TAG: fields["data_fingerprint"],
        "folds_fingerprint": fields["folds_fingerprint"],
        "ranking_metric": fields["metric"],
        "mlflow.source.name": "embedgrid",
        "mlflow.source.type": "LOCAL",
    }


def _settings(fields: Mapping[str, Any]) -> tuple[dict[str, str], dict[str, str]]:
    """The components and most settings; and, apart from them, the settings of the embedding and the weighting."""
    general = {name: fields[name] or "none" for name in _COMPONENTS}
    of_parts = {}
    for key, value in _flatten(fields["config"]):
        if key.startswith(("embedding.", "weighting.")) and not key.endswith(".name"):
            # Compare takes its axes in alphabetical order, and these should come last.
            of_parts[re.sub(r"^embedding\.", "word_vectors.", key)] = value
        elif key.removesuffix(".name") not in _COMPONENTS:
            general[key] = value
    return general, of_parts


def _metrics(fields: Mapping[str, Any]) -> dict[str, list[float]]:
    """Each metric's values by step. MLflow's tables show the last step, so folds and epochs have their own keys."""
    # Compare plots the metric that was logged first.
    scores = [name for metric in (fields["metric"], *fields["fold_scores"]) for name in score_names(metric)]
    return (
        {name: [fields[name]] for name in (*scores, *_COSTS) if fields[name] is not None}
        | {f"fold_{metric}": values for metric, values in fields["fold_scores"].items()}
        | {f"epoch_{name}": values for name, values in fields["history"].items()}
        | {f"vector_coverage_{unit}": [share] for unit, share in (fields["coverage"] or {}).items()}
    )


def _flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        elif key != "_target_":
            yield _legal(f"{prefix}{key}"), value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _legal(name: str) -> str:
    """MLflow refuses a key such as `C++`."""
    return re.sub(r"[^\w.\- ]", "_", name)
