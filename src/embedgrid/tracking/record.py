"""What MLflow shows of one candidate: its parameters, metrics, tags and files."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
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


def _record(result: Result, uploads: list[Upload]) -> Record:
    from embedgrid.evaluation.result_files import result_json

    config = without_secrets(result.config)  # Version 0.1 stored URLs whole.
    parameters, part_settings = _settings(result, config)
    # Compare makes an axis of each parameter that differs. The cells of a grid should differ in their parts alone.
    is_grid_cell = result.name == "+".join(parameters[part] for part in ("embedding", "weighting", "model"))
    return Record(
        name=without_secrets(result.name),
        metric=result.metric,
        tags=_tags(result) | part_settings,
        parameters=parameters if is_grid_cell else parameters | part_settings,
        metrics=_metrics(result),
        documents={"config.json": config, "result.json": without_secrets(result_json(result))},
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


def _tags(result: Result) -> dict[str, str]:
    return dict(_flatten(result.chosen, "chosen.")) | {
        FINGERPRINT_TAG: result.fingerprint,
        DATA_TAG: result.data_fingerprint,
        "folds_fingerprint": result.folds_fingerprint,
        "ranking_metric": result.metric,
        "mlflow.source.name": "embedgrid",
        "mlflow.source.type": "LOCAL",
    }


def _settings(result: Result, config: Mapping[str, Any]) -> tuple[dict[str, str], dict[str, str]]:
    """The components and most settings; and, apart from them, the settings of the embedding and the weighting."""
    components = {"dataset": result.dataset} | {part: name or "none" for part, name in asdict(result.parts).items()}
    general, of_parts = dict(components), {}
    for key, value in _flatten(config):
        if key.removesuffix(".name") in components:
            continue
        if key.startswith(("embedding.", "weighting.")):
            # Compare takes its axes in alphabetical order, and these should come last.
            of_parts[re.sub(r"^embedding\.", "word_vectors.", key)] = value
        else:
            general[key] = value
    return general, of_parts


def _metrics(result: Result) -> dict[str, list[float]]:
    """Each metric's values by step. MLflow's tables show the last step, so folds and epochs have their own keys."""
    # Compare plots the metric that was logged first.
    figures = {f"cv_{result.metric}": result.cv_score} | result.scores_by_name() | asdict(result.costs)
    return (
        {name: [value] for name, value in figures.items() if value is not None}
        | {f"fold_{metric}": values for metric, values in result.fold_scores.items()}
        | {f"epoch_{name}": values for name, values in result.history.items()}
        | {f"vector_coverage_{unit}": [share] for unit, share in (result.coverage or {}).items()}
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
