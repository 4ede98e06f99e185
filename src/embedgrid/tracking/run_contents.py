"""Give one MLflow run whatever it lacks of its record."""

from __future__ import annotations

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from embedgrid.runtime.folders import write_json
from embedgrid.tracking.record import MODEL_TAG, UPLOAD_TAG, Record
from embedgrid.tracking.store import has_lost_files, local_folder

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import LoggedModel, Run

_MODEL_FOLDER = "model"  # As in runs:/<run id>/model.
# How MLflow 2 and Azure ML answer a call about logged models: 404, 405 or 501.
_NO_SUCH_CALL = re.compile(r"ENDPOINT_NOT_FOUND|NOT_IMPLEMENTED|error code (404|405|501)\b")


def is_finished(run: Run) -> bool:
    return run.info.status == "FINISHED"


def complete_run(client: MlflowClient, run: Run, record: Record, is_local: bool) -> None:
    run_id = run.info.run_id
    if is_local and is_finished(run) and has_lost_files(run.info.artifact_uri):
        run = _reopen(client, run)
    if not is_finished(run):
        _log_result(client, run, record)
        client.set_terminated(run_id)  # Before the uploads, whose failure must not leave it running.
    for upload in record.uploads:
        if run.data.tags.get(upload.tag) == upload.value:
            continue
        for path in upload.files:
            client.log_artifact(run_id, str(path), _MODEL_FOLDER if upload.tag == MODEL_TAG else None)
        if upload.tag == MODEL_TAG:
            _log_model(client, run, record, upload.files, is_local)
        client.set_tag(run_id, upload.tag, upload.value)


def _reopen(client: MlflowClient, run: Run) -> Run:
    for key in run.data.tags:
        if key.startswith(UPLOAD_TAG):
            client.delete_tag(run.info.run_id, key)
    client.update_run(run.info.run_id, status="RUNNING")
    return client.get_run(run.info.run_id)


def _log_result(client: MlflowClient, run: Run, record: Record) -> None:
    from mlflow.entities import Metric, Param

    # With the run's own start as their time, values that are logged again are stored once.
    metrics = [
        Metric(key, value, run.info.start_time, step)
        for key, values in record.metrics.items()
        if len(values) > 1 or key not in run.data.metrics  # A result that was made again has other timings.
        for step, value in enumerate(values, start=1)
    ]
    parameters = [Param(key, value) for key, value in record.parameters.items() if key not in run.data.params]
    client.log_batch(run.info.run_id, metrics, parameters, synchronous=True)
    with TemporaryDirectory() as folder:
        for name, document in record.documents.items():
            write_json(Path(folder, name), document)
        client.log_artifacts(run.info.run_id, folder)


def _log_model(client: MlflowClient, run: Run, record: Record, files: list[Path], is_local: bool) -> None:
    """List the run's model among the experiment's models, with its scores, if the server has such a list."""
    from mlflow import MlflowException
    from mlflow.entities import LoggedModelOutput, Metric

    try:
        model = _get_or_create_model(client, run, record)
    except MlflowException as error:
        if _NO_SUCH_CALL.search(f"{error.error_code} {error}"):
            return
        raise
    for path in files:
        if not (is_local and _link(run, model, path.name)):
            client.log_model_artifact(model.model_id, str(path))
    run = client.get_run(run.info.run_id)
    scores = [
        Metric(key, run.data.metrics[key], run.info.start_time, 1, model_id=model.model_id)
        for key, values in record.metrics.items()
        if len(values) == 1 and key in run.data.metrics
    ]
    client.log_batch(run.info.run_id, scores, synchronous=True)
    client.finalize_logged_model(model.model_id, "READY")
    if not run.outputs.model_outputs:
        client.log_outputs(run.info.run_id, [LoggedModelOutput(model.model_id, step=0)])


def _get_or_create_model(client: MlflowClient, run: Run, record: Record) -> LoggedModel:
    experiment_id, run_id = run.info.experiment_id, run.info.run_id
    for model in client.search_logged_models([experiment_id], f"source_run_id = '{run_id}'"):
        if "candidate" in model.tags:
            return model
    name = re.sub(r"""[/:.%"']""", "_", record.name)  # MLflow refuses these.
    return client.create_logged_model(experiment_id, name, run_id, {"candidate": record.name}, record.parameters)


def _link(run: Run, model: LoggedModel, name: str) -> bool:
    """Let the logged model share a file with the run, where the disk allows it."""
    source, target = local_folder(run.info.artifact_uri), local_folder(model.artifact_location)
    if source is None or target is None:
        return False
    try:
        target.mkdir(parents=True, exist_ok=True)
        (target / name).unlink(missing_ok=True)
        (target / name).hardlink_to(source / _MODEL_FOLDER / name)
    except OSError:
        return False
    return True
