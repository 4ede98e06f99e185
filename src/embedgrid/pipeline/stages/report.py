"""From finished results to a report."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from embedgrid.evaluation.result_files import load_result
from embedgrid.evaluation.results import Result
from embedgrid.pipeline.config.fingerprints import code_digest
from embedgrid.pipeline.stages.cache import cached
from embedgrid.pipeline.stages.graph import Spec
from embedgrid.reporting.section import Section
from embedgrid.runtime.folders import file_digest, read_json, write_json


def section_of(results: list[Result], corpus: Path) -> Section:
    facts = read_json(corpus / "corpus.json")
    check = read_json(corpus / "check.json")
    return Section(results, check, {}, facts["is_hold_out"], facts["place_name"])


def report(groups: list[tuple[list[Result], Path]], folder: Path, reproduce: list[str]) -> None:
    """A sweep's report. `groups` pairs results that share their rows and folds with the folder of their corpus."""
    from embedgrid.reporting.report import write_report

    sections = [(section_of(results, corpus), corpus) for results, corpus in groups]
    explained = [
        replace(section, explanation=explanation_of(section.winner, corpus), is_sweep=True)
        for section, corpus in sections
    ]
    write_report(explained, folder, reproduce)


def explanation_of(winner: Result, corpus: Path, encodings: Path | None = None) -> dict[str, Any]:
    assert winner.folder
    inputs = {"fetch": corpus, "winner": winner.folder} | ({"encode": encodings} if encodings else {})
    code = [code_digest("refit"), file_digest(Path(__file__))]
    return read_json(cached(explain, {"code": code}, **inputs) / "explanation.json")


def explain(spec: Spec, out: Path, fetch: Path, winner: Path, encode: Path | None = None) -> None:
    from embedgrid.evaluation import explanation
    from embedgrid.inference.saving import read_model
    from embedgrid.pipeline.stages.stored_dataset import open_dataset

    result = load_result(winner)
    model = read_model(winner / "model", result.outside_classes, [encode] if encode else [])
    dataset = open_dataset(fetch, result.validation.folds, encode)
    held_out = dataset.test if dataset.corpus.is_hold_out else None
    found = explanation.explain(model, result, dataset.train, dataset.training(result.config), held_out)
    write_json(out / "explanation.json", found)
