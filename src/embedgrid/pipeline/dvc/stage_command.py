"""`embedgrid stage NAME ...`: the commands in dvc.yaml. Each calls a stage's function with the study's paths."""

from collections.abc import Callable
from pathlib import Path

from embedgrid.pipeline import layout
from embedgrid.pipeline.dvc.repair import discard_torn_files, heal_cache, require_whole
from embedgrid.pipeline.layout import result_folder, stage_folder
from embedgrid.pipeline.stages import prepare
from embedgrid.runtime.folders import read_json, sealed_folder


def configure() -> None:
    from embedgrid.pipeline.stages.configure import configure

    heal_cache()
    configure()


def fetch(dataset: str) -> None:
    _run(prepare.fetch, f"dataset/{dataset}", stage_folder("corpora", dataset))


def split(dataset: str) -> None:
    _run(prepare.split, "cv", stage_folder("folds", dataset), corpus=stage_folder("corpora", dataset))


def tokenise(dataset: str) -> None:
    _run(prepare.tokenise, "tokenizer", stage_folder("tokens", dataset), corpus=stage_folder("corpora", dataset))


def featurise(dataset: str) -> None:
    _run(prepare.featurise, "code", stage_folder("features", dataset), tokens=stage_folder("tokens", dataset))


def vectors(dataset: str, embedding: str) -> None:
    out = stage_folder("vectors", dataset) / embedding
    _run(prepare.vectors, f"embedding/{embedding}", out, tokens=stage_folder("tokens", dataset))


def train(dataset: str, name: str) -> None:
    from embedgrid.pipeline.stages import train as training
    from embedgrid.study.plan import choices_in

    inputs = {kind: stage_folder(kind, dataset) for kind in ("folds", "tokens", "features")}
    if embedding := choices_in(name).get("embedding"):
        inputs["vectors"] = stage_folder("vectors", dataset) / embedding
    _run(
        training.train,
        f"candidate/{name}",
        result_folder(dataset, name),
        corpus=stage_folder("corpora", dataset),
        **inputs,
    )


def blend(dataset: str) -> None:
    from embedgrid.pipeline.stages import train as training

    members = {name: result_folder(dataset, name) for name in read_json(layout.SPECS / "blend.json")["members"]}
    inputs = {"corpus": stage_folder("corpora", dataset), "folds": stage_folder("folds", dataset), **members}
    _run(training.blend, "blend", result_folder(dataset, "blend"), **inputs)


def report() -> None:
    from embedgrid.pipeline.stages import publish as publishing
    from embedgrid.pipeline.stages import report as summarising

    groups = [(results, stage_folder("corpora", dataset)) for dataset, results in publishing.study_results().items()]
    for results, corpus in groups:
        require_whole(corpus, *(result.folder for result in results))
    summarising.report(groups, layout.REPORTS, ["dvc repro"])


def publish() -> None:
    from embedgrid.pipeline.stages.publish import publish

    publish()
    heal_cache()  # Read this run's new objects now, so that the next run need not.


def repair() -> None:
    """Not in dvc.yaml: it is for when DVC will not start."""
    discard_torn_files(Path())


STAGES: dict[str, Callable[..., None]] = {
    stage.__name__: stage
    for stage in (configure, fetch, split, tokenise, featurise, vectors, train, blend, report, publish, repair)
}


def _run(stage: Callable[..., None], spec: str, out: Path, /, **inputs: Path) -> None:
    require_whole(*inputs.values())
    with sealed_folder(out) as draft:
        stage(read_json(layout.SPECS / f"{spec}.json"), draft, **inputs)
