"""What MLflow shows of one candidate: its parameters, metrics, tags and files."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from embedgrid.evaluation.results import Result
from embedgrid.runtime.folders import file_digest

FINGERPRINT_TAG = "embedgrid.fingerprint"
UPLOAD_TAG = "embedgrid.upload."
MODEL_TAG = f"{UPLOAD_TAG}model"
VIEW = "leaderboard"

_COMPONENTS = ("dataset", "tokenizer", "features", "embedding", "weighting", "model")
_COSTS = ("fit_seconds", "cv_seconds", "predict_texts_per_second", "model_bytes")


@dataclass(frozen=True)
class Record:
    result: Result
    attachments: list[Path]
    model: Path | None

    @property
    def experiment(self) -> str:
        """One per data set: scores on different data do not belong in one table."""
        return f"embedgrid-{self.result.fields['dataset']}"

    @property
    def fingerprint(self) -> str:
        return self.result.fields["fingerprint"]

    @cached_property
    def uploads(self) -> dict[tuple[str, str], Path]:
        """Each attachment and the model, under the tag and value that a run gets once it holds them whole."""
        uploads = {(f"{UPLOAD_TAG}file.{_legal(path.name)}", file_digest(path)): path for path in self.attachments}
        return uploads | ({(MODEL_TAG, "logged"): self.model} if self.model else {})

    def experiment_tags(self) -> dict[str, str]:
        """Make the UI open on a ranked table with scores in it, and not on a page about traces."""
        metric = self.result.metric
        scores = [f"metrics.`{name}`" for name in (*_score_names(metric), "fit_seconds")]
        components = [f"params.`{name}`" for name in ("embedding", "weighting", "model")]
        view = {
            "orderByKey": scores[0],
            "orderByAsc": False,
            "selectedColumns": ["attributes.`Models`", *scores, *components],
        }
        return {"mlflow.experimentKind": "custom_model_development", f"mlflow.sharedViewState.{VIEW}": json.dumps(view)}

    def tags(self) -> dict[str, str]:
        return dict(_flatten(self.result.fields["chosen"], "chosen.")) | {
            FINGERPRINT_TAG: self.fingerprint,
            "data_fingerprint": self.result.fields["data_fingerprint"],
            "folds_fingerprint": self.result.fields["folds_fingerprint"],
            "ranking_metric": self.result.metric,
            "mlflow.source.name": "embedgrid",
            "mlflow.source.type": "LOCAL",
        }

    def parameters(self) -> dict[str, str]:
        """Compare plots the first three that differ, by name, and makes up a value for a run that lacks one.

        So the grid's first three are `embedding`, `weighting` and `weighting-spec`, which every run has.
        """
        components = {name: self.result.fields[name] or "none" for name in _COMPONENTS}
        settings = {
            re.sub(r"^embedding\.", "word_vectors.", key): value
            for key, value in _flatten(self.result.fields["config"])
            if key.removesuffix(".name") not in components
        }
        spec = [f"{key.partition('.')[2]}={value}" for key, value in settings.items() if key.startswith("weighting.")]
        return components | settings | {"weighting-spec": " ".join([components["weighting"], *spec])}

    def metrics(self) -> dict[str, list[float]]:
        """Each metric's values by step. MLflow's tables show the last step, so folds and epochs have their own keys."""
        fields = self.result.fields
        # Compare plots the metric that was logged first.
        scores = [name for metric in (self.result.metric, *fields["fold_scores"]) for name in _score_names(metric)]
        return (
            {name: [fields[name]] for name in (*scores, *_COSTS) if fields[name] is not None}
            | {f"fold_{metric}": values for metric, values in fields["fold_scores"].items()}
            | {f"epoch_{name}": values for name, values in fields["history"].items()}
            | {f"vector_coverage_{unit}": [share] for unit, share in (fields["coverage"] or {}).items()}
        )


def _score_names(metric: str) -> tuple[str, str, str]:
    return f"cv_{metric}", f"cv_{metric}_std", f"test_{metric}"


def _flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        elif key != "_target_":
            yield _legal(f"{prefix}{key}"), value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _legal(name: str) -> str:
    """MLflow refuses a key such as `C++`."""
    return re.sub(r"[^\w.\- ]", "_", name)
