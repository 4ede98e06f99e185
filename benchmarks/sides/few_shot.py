"""A small labelled set to a model. Each side reads `small.json`, and has its encoders on disk already."""

import json
from time import perf_counter
from typing import Any

import numpy as np

from benchmarks.sides.encoding import MINILM
from benchmarks.sides.task import Outputs, Task

_WARM_UP_STEPS = 2


def embedgrid(task: Task) -> Outputs:
    """The whole comparison, which also encodes and scores the test rows."""
    import pandas as pd

    import embedgrid

    train, test = (pd.DataFrame(split) for split in _splits(task))
    with task.timed():
        study = embedgrid.compare(train, test=test, metric="accuracy")
    return {"accuracy": np.mean(study.model.predict(test["text"].tolist()) == test["label"].to_numpy())}


def setfit(task: Task, steps: int | None) -> Outputs:
    """One fit with the paper's settings: 20 iterations of pairs, one epoch, batches of 16. Testing is not timed."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments
    from transformers import TrainerCallback

    ends: list[float] = []

    class Stopwatch(TrainerCallback):
        def on_step_end(self, arguments: Any, state: Any, control: Any, **_: Any) -> None:
            ends.append(perf_counter())
            if steps and len(ends) == _WARM_UP_STEPS + steps:
                control.should_training_stop = True

    train, test = _splits(task)
    model = SetFitModel.from_pretrained(MINILM, device="cpu")
    settings = {"output_dir": str(task.folder / "setfit"), "save_strategy": "no", "report_to": "none"}
    arguments = TrainingArguments(batch_size=16, num_epochs=1, num_iterations=20, **settings)
    with task.timed():
        Trainer(model, arguments, train_dataset=Dataset.from_dict(train), callbacks=[Stopwatch()]).train()
    if not steps:
        return {"accuracy": np.mean(np.array(model.predict(test["text"])) == np.array(test["label"]))}
    # Each iteration pairs every row with one of its own class and one of another.
    steps_left = -(-2 * arguments.num_iterations * len(train["text"]) // 16) - len(ends)
    return {"seconds": task.seconds + steps_left * np.diff(ends[_WARM_UP_STEPS - 1 :]).mean()}


def _splits(task: Task) -> list[dict[str, list[str]]]:
    return json.loads((task.folder / "small.json").read_bytes())
