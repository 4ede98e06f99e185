"""The stages, declared once. DVC, `compare` and Hydra's jobs all read them here, and a test holds dvc.yaml to them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

Spec = dict[str, Any]

_TRAINING_CODE = ("corpora", "text", "vectors", "features", "tasks", "models", "inference", "evaluation", "study")
_TRAINING_LIBRARIES = ("numpy", "polars", "pyarrow", "scipy")


@dataclass(frozen=True)
class Stage:
    """Its function is called with its spec, its output folder, and a keyword for the folder of each input."""

    module: str  # In this package. The function has the stage's name.
    spec: str  # In data/specs.
    out: str  # In data/.
    inputs: tuple[str, ...]  # The stages whose output it reads. Its spec can add word vectors or results.
    packages: tuple[str, ...]  # The code that its output depends on.
    libraries: tuple[str, ...] = _TRAINING_LIBRARIES


STAGES = {
    "fetch": Stage(
        "prepare", "dataset/{dataset}", "corpora/{dataset}", (), ("corpora",), ("numpy", "polars", "chardet")
    ),
    "split": Stage("prepare", "cv", "folds/{dataset}", ("fetch",), ("corpora", "tasks", "study"), ("numpy",)),
    "tokenise": Stage("prepare", "tokenizer", "tokens/{dataset}", ("fetch",), ("text", "study"), ("polars", "nltk")),
    "featurise": Stage("prepare", "code", "features/{dataset}", ("tokenise",), ("text",), ("numpy",)),
    "encode": Stage("prepare", "encoders", "encodings/{dataset}", ("fetch",), ("features",), ()),
    "vectors": Stage(
        "prepare",
        "embedding/{name}",
        "vectors/{dataset}/{name}",
        ("tokenise",),
        ("text", "vectors"),
        ("numpy", "gensim"),
    ),
    "train": Stage(
        "train",
        "candidate/{name}",
        "results/{dataset}/{kind}/{name}",
        ("fetch", "split", "tokenise", "featurise", "encode"),
        _TRAINING_CODE,
    ),
    "blend": Stage("train", "blend", "results/{dataset}/blend", ("fetch", "split", "encode"), _TRAINING_CODE),
    "refit": Stage("train", "refit/{dataset}", "models/{dataset}", ("fetch", "encode"), _TRAINING_CODE),
}


@dataclass(frozen=True)
class Step:
    """A stage on one data set and, for `train` and `vectors`, one candidate or embedding."""

    stage: str
    dataset: str
    name: str = ""

    def __str__(self) -> str:
        return self.name if self.stage == "train" else f"{self.stage} {self.name}".strip()

    @property
    def spec_name(self) -> str:
        return STAGES[self.stage].spec.format(dataset=self.dataset, name=self.name)

    @property
    def function(self) -> Callable[..., None]:
        return getattr(import_module(f"embedgrid.pipeline.stages.{STAGES[self.stage].module}"), self.stage)

    def folder(self, spec: Spec) -> Path:
        """Its output in a study."""
        kind = "grid" if spec.get("choices", {}).get("embedding") else "candidates"
        return Path("data", STAGES[self.stage].out.format(dataset=self.dataset, name=self.name, kind=kind))

    def inputs(self, spec: Spec) -> dict[str, "Step"]:
        """By the keyword under which its function takes each."""
        steps = {stage: Step(stage, self.dataset) for stage in STAGES[self.stage].inputs}
        if embedding := spec.get("choices", {}).get("embedding"):
            steps["vectors"] = Step("vectors", self.dataset, embedding)
        return steps | {f"result {name}": result_step(self.dataset, name) for name in spec.get("results", ())}


def result_step(dataset: str, name: str) -> Step:
    return Step("blend", dataset) if name == "blend" else Step("train", dataset, name)


def steps_for(wanted: Iterable[Step], spec_of: Callable[[Step], Spec]) -> list[Step]:
    """These steps and all that they need, each after its inputs."""
    steps: dict[Step, None] = {}

    def visit(step: Step) -> None:
        if step not in steps:
            for needed in step.inputs(spec_of(step)).values():
                visit(needed)
            steps[step] = None

    for step in wanted:
        visit(step)
    return list(steps)
