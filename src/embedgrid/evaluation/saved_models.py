"""`embedgrid evaluate`: one saved model, or two side by side, on newly labelled rows."""

from collections.abc import Sequence
from contextlib import nullcontext
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from embedgrid.corpora.column_settings import ColumnSettings, Names
from embedgrid.corpora.copies import copy_groups
from embedgrid.corpora.labels import each_label, strata_of
from embedgrid.corpora.settings import flags_written_as
from embedgrid.evaluation.new_rows import read_new_rows
from embedgrid.evaluation.new_scores import ClassScores, Declining, Evaluation, ModelScores
from embedgrid.evaluation.sample_intervals import Sample, share_interval
from embedgrid.inference.answers import Answerer
from embedgrid.inference.saving import load_model
from embedgrid.inference.text_model import TextModel
from embedgrid.inference.trained_rows import whole_texts
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.settings import require_choice
from embedgrid.storage.allowed import Allowed
from embedgrid.tasks.task import Task
from embedgrid.text.inputs import Inputs

Saved = TextModel | str | PathLike[str]


def evaluate(
    models: Saved | Sequence[Saved],
    data: Any,
    *,
    text: Names = None,
    label: Names = None,
    metric: str | None = None,
    precision: float | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    allow: Allowed = (),
) -> Evaluation:
    """Score a model or its folder, or a list of two, on a labelled file or table. See docs/predicting.md."""
    names, loaded = _opened(models if isinstance(models, list | tuple) else [models], allow)  # type: ignore[list-item]
    answerers = [Answerer(model, precision) for model in loaded]
    metric = metric or loaded[-1].study_settings.get("metric", "macro_f1")
    require_choice("metric", metric, loaded[0].task.metrics)
    with nullcontext() if isinstance(data, str | PathLike) else flags_written_as("{}="):
        given = ColumnSettings.checked(text=text, label=label)
        labels, inputs = read_new_rows(data, loaded, given, encoding, header_row)
    fresh, left_out = _fresh_rows(labels, loaded, inputs)
    labels, inputs = labels[fresh], [each.take(fresh) for each in inputs]

    task = _common_task(loaded, labels)
    targets, found = task.targets(labels), set(each_label(labels))
    sample = Sample(task, targets, copy_groups(whole_texts(inputs[0], loaded[0].columns), strata_of(labels)))
    predicted = [_predictions(model, rows, task) for model, rows in zip(loaded, inputs, strict=True)]
    scores = [
        ModelScores(
            name,
            {each: sample.score(each, own) for each in task.metrics},
            _by_class(task, targets, own),
            sorted(found - set(answerer.model.task.classes)),
            answerer.model.trained_rows is not None,
            _declining(answerer, rows, labels) if precision else None,
        )
        for name, answerer, rows, own in zip(names, answerers, inputs, predicted, strict=True)
    ]
    differences = {each: sample.difference(each, predicted) for each in task.metrics} if len(loaded) == 2 else {}
    return Evaluation(scores, len(fresh), left_out, metric, differences)


def _opened(models: Sequence[Saved], allow: Allowed) -> tuple[list[str], list[TextModel]]:
    if len(models) not in (1, 2):
        raise InputError(f"evaluate takes one model or two, and got {len(models)}")
    unnamed = ["model"] if len(models) == 1 else ["first model", "second model"]
    names = [name if isinstance(model, TextModel) else str(model) for name, model in zip(unnamed, models, strict=True)]
    return names, [model if isinstance(model, TextModel) else load_model(model, allow) for model in models]


def _fresh_rows(labels: pl.Series, models: list[TextModel], inputs: list[Inputs]) -> tuple[np.ndarray, dict[str, int]]:
    """The rows that are fair to every model, and how many of the others there are for each reason."""
    unlabelled = (labels == "" if models[0].task.is_exclusive else labels.is_null()).to_numpy()
    blank, trained = np.zeros((2, len(labels)), bool)
    for model, rows in zip(models, inputs, strict=True):
        blank |= model.is_blank(rows)
        if model.trained_rows:
            trained |= model.trained_rows.holds(whole_texts(rows, model.columns))
    reasons = {"unlabelled": unlabelled, "blank": blank & ~unlabelled, "trained": trained & ~blank & ~unlabelled}
    left_out = {reason: int(applies.sum()) for reason, applies in reasons.items()}
    if len(fresh := np.flatnonzero(~(unlabelled | blank | trained))):
        return fresh, left_out
    if left_out["trained"]:
        raise InputError(f"all {left_out['trained']:,} labelled rows were used in training; label some new rows")
    raise InputError("no row has both a text and a label; choose other columns with --text and --label")


def _common_task(models: list[TextModel], labels: pl.Series) -> Task:
    """A task with every class of the models and of the rows."""
    found, known = set(each_label(labels)), {name for model in models for name in model.task.classes}
    if found and not found & known:
        raise InputError(
            f"no row has a class that the model knows: the rows have {min(found)[:40]!r}, and the model "
            f"{min(known)[:40]!r}; choose another column with --label, or rename the classes"
        )
    return type(models[0].task)(sorted(known | found))


def _predictions(model: TextModel, inputs: Inputs, task: Task) -> np.ndarray:
    """As targets of `task`, not of the model's own."""
    model.keep_encodings(inputs)
    predicted = model.decision.apply(model.scores(inputs))
    numbers = np.array(list(map({name: number for number, name in enumerate(task.classes)}.get, model.task.classes)))
    if task.is_exclusive:
        return numbers[predicted]
    widened = np.zeros((len(predicted), len(task.classes)), bool)
    widened[:, numbers] = predicted
    return widened


def _by_class(task: Task, targets: np.ndarray, predicted: np.ndarray) -> dict[str, ClassScores]:
    hits = targets[targets == predicted] if task.is_exclusive else targets & predicted
    counts = (task.class_sizes(each).tolist() for each in (hits, targets, predicted))
    return {
        name: ClassScores(
            rows,
            share_interval(right / max(given, 1), given),
            share_interval(right / max(rows, 1), rows),
            2 * right / (rows + given),
        )
        for name, right, rows, given in zip(task.classes, *counts, strict=True)
        if rows + given
    }


def _declining(answerer: Answerer, inputs: Inputs, labels: pl.Series) -> Declining:
    task, answers = answerer.model.task, answerer.answers_for(inputs)["prediction"]
    names = dict(zip(task.typed_classes(), task.classes, strict=True))
    pairs = [pair for pair in zip(answers, labels.to_list(), strict=True) if pair[0] is not None]
    if task.is_exclusive:
        is_right = [names[answer] == label for answer, label in pairs]
    else:
        is_right = [names[tag] in tags for answer, tags in pairs for tag in answer]
    return Declining(len(pairs) / len(answers), share_interval(sum(is_right) / max(len(is_right), 1), len(is_right)))
