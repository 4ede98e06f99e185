"""The model that is handed to the user."""

from dataclasses import replace

from embedgrid.evaluation.results import Result
from embedgrid.inference.familiarity import Familiarity
from embedgrid.inference.repeated_texts import RepeatedTexts
from embedgrid.inference.text_model import TextModel
from embedgrid.inference.trained_rows import TrainedRows, whole_texts
from embedgrid.models.candidate import Candidate
from embedgrid.runtime.threads import map_in_threads, one_blas_thread
from embedgrid.study.dataset import Dataset
from embedgrid.tasks.precision_curve import PrecisionCurve
from embedgrid.text.inputs import stacked


def final_model(model: TextModel, result: Result, dataset: Dataset) -> TextModel:
    """Once a model has its test score, it learns from the rows that we held out too, but never from a given test set.

    Its settings, calibration, blend and decision stay as cross-validation found them.
    """
    rows = stacked([dataset.train, dataset.test]) if dataset.corpus.is_hold_out else dataset.train
    training = dataset.training(result.config, rows)

    def refitted(member: Candidate) -> Candidate:
        candidate, encoded = member.indexed(rows)
        return candidate.fitted(encoded, training).compacted()

    if dataset.corpus.is_hold_out:
        for column in model.members[0].columns:
            column.prepare(rows)  # Once, with all the cores, and not by each member.
        with one_blas_thread():
            model = replace(model, members=list(map_in_threads(refitted, model.members)))
    if model.task.is_exclusive and len(model.columns) == 1:
        model = replace(model, repeated_texts=RepeatedTexts.of(rows.column("text"), training.labels))
    settings = {name: dataset.source[name] for name in ("label", "multi_label") if name in dataset.source}
    return replace(
        model,
        precision_curve=_precision_curve(result),
        familiarity=Familiarity.of(model, rows, training.groups),
        trained_rows=TrainedRows.of(whole_texts(rows, model.columns)),
        study_settings=settings | {"metric": result.metric},
    )


def _precision_curve(result: Result) -> PrecisionCurve:
    validation = result.validation
    arrays = (validation.scores, validation.predicted, validation.labels, validation.groups)
    is_scored = validation.folds >= 0
    return PrecisionCurve.of(result.task, *(array if is_scored.all() else array[is_scored] for array in arrays))
