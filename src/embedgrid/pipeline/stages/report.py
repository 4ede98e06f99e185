"""From finished results to a report."""

from pathlib import Path
from typing import Any

from embedgrid.evaluation.results import Result, ranked
from embedgrid.pipeline.stages.cache import cached
from embedgrid.pipeline.stages.prepare import Spec, read_column
from embedgrid.reporting.report import write_report
from embedgrid.reporting.section import Section
from embedgrid.runtime.folders import read_json, write_json


def report(groups: list[tuple[list[Result], Path]], folder: Path, reproduce: list[str]) -> None:
    """`groups` pairs results that share their rows and folds with the folder of their corpus."""
    sections = []
    for results, corpus in groups:
        winner = ranked(results)[0]
        explanation = cached(
            explain, {"fingerprint": winner.fields["fingerprint"]}, corpus=corpus, winner=winner.folder
        )
        sections.append(Section(results, read_json(corpus / "check.json"), read_json(explanation / "explanation.json")))
    write_report(sections, folder, reproduce)


def explain(spec: Spec, out: Path, corpus: Path, winner: Path) -> None:
    from embedgrid.evaluation import explanation
    from embedgrid.models.base import Training
    from embedgrid.models.saving import load_model

    result, model = Result.load(winner), load_model(winner / "model")
    rows: Any = result.validation
    seed, metric = result.fields["config"]["seed"], result.fields["metric"]
    training = Training(rows["labels"], len(model.classes), rows["groups"], seed, metric)
    texts = read_column(corpus, "train", "text")
    write_json(out / "explanation.json", explanation.explain(model, texts, training, rows["folds"], rows["scores"]))
