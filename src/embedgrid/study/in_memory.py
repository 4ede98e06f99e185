"""A plan run on rows in memory, with the shipped settings. It writes no study, and needs neither DVC nor MLflow."""

from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np

from embedgrid.corpora.corpus import Corpus, build_corpus
from embedgrid.corpora.source_rows import SourceRows
from embedgrid.evaluation.explanation import explain
from embedgrid.evaluation.results import Parts, ranked
from embedgrid.features.word_table import WordTable
from embedgrid.reporting.section import Section
from embedgrid.runtime.devices import DEVICES
from embedgrid.runtime.errors import UnsuitedError
from embedgrid.runtime.folders import digest
from embedgrid.runtime.progress import one_display
from embedgrid.runtime.settings import require_choice
from embedgrid.study.components import build, build_candidate
from embedgrid.study.dataset import CorpusRows, Dataset
from embedgrid.study.encodings import Encodings, with_cut_texts
from embedgrid.study.final_model import final_model
from embedgrid.study.outcome import Study
from embedgrid.study.plan import Entry, Plan, check_cv
from embedgrid.study.plan_choice import PLANS, choose_plan
from embedgrid.study.scoring import Identity, Scored, score_blend, score_candidate
from embedgrid.study.templates import shipped_config


def run_in_memory(
    rows: SourceRows, name: str, plan_name: str, changes: dict[str, Any], weights: np.ndarray | None = None
) -> Study:
    """`changes` may hold a `metric`, `folds`, a `seed` and a `device`."""
    require_choice("plan", plan_name, PLANS)
    require_choice("device", device := changes.get("device", "auto"), DEVICES)
    plan = choose_plan(plan_name, name, rows)
    cv = plan.cv | {key: value for key, value in changes.items() if key in plan.cv}
    plan = replace(plan, seed=changes.get("seed", plan.seed), cv=cv)
    check_cv(plan.cv, plan.seed)

    corpus = build_corpus(rows, plan.seed)
    folds = CorpusRows(corpus).assign_folds(plan.cv["folds"], plan.cv["stratified"], plan.seed)
    dataset = Dataset(corpus, folds, name, _fingerprint(corpus), rows.chosen_settings(), weights)
    runner = _Runner(plan, dataset, device)
    scored: dict[str, Scored] = {}
    skipped: dict[str, str] = {}
    jobs: dict[str, Callable[[], Scored]] = {
        entry.name: partial(runner.score, entry) for entry in plan.entries_for(name)
    }
    if plan.blend:
        jobs["blend"] = lambda: score_blend([scored[member] for member in plan.blend if member in scored], dataset)
    with one_display(len(jobs)) as begin:
        for candidate, job in jobs.items():
            begin(candidate)
            try:
                scored[candidate] = job()
            except UnsuitedError as error:
                skipped[candidate] = str(error)
        results = [each.result for each in scored.values()]
        winner = ranked(results)[0]
        model = scored[winner.name].model()
        final = final_model(model, winner, dataset)
    check = with_cut_texts(corpus.check, runner.cut_texts)
    notes, cautions = plan.chosen["notes"], plan.chosen["cautions"]
    section = Section(results, check, {}, corpus.is_hold_out, corpus.place_name, notes, cautions, skipped=skipped)
    held_out = dataset.test if corpus.is_hold_out else None
    return Study(
        section, final, partial(explain, model, winner, dataset.train, dataset.training(winner.config), held_out)
    )


class _Runner:
    """Scores candidates, and keeps what they share: word vectors and sentence vectors."""

    def __init__(self, plan: Plan, dataset: Dataset, device: str) -> None:
        self._plan, self._dataset, self._device = plan, dataset, device
        self._tables: dict[str, tuple[WordTable, dict[str, float]]] = {}
        self.cut_texts: dict[str, int] = {}

    def score(self, entry: Entry) -> Scored:
        config, choices = shipped_config(entry.choices | {"tokenizer": self._plan.tokenizer})
        config |= {"seed": self._plan.seed, "cv": self._plan.cv, "device": self._device}
        table, coverage = self._table(choices["embedding"], config) if config["embedding"] else (None, None)
        candidate = build_candidate(config, table)
        encodings = Encodings.of([candidate.features], self._dataset)
        encodings.attach(self._dataset)
        self.cut_texts |= encodings.cut_texts
        parts = Parts(**{part.name: choices.get(part.name) for part in fields(Parts)})
        identity = Identity(entry.name, parts, config, digest([config, self._dataset.folds_fingerprint]), coverage)
        return score_candidate(candidate, identity, self._dataset, sum(encodings.seconds.values()))

    def _table(self, name: str, config: dict[str, Any]) -> tuple[WordTable, dict[str, float]]:
        from embedgrid.vectors.coverage import coverage

        if name not in self._tables:
            tokens = build("tokenizer", config["tokenizer"])(self._dataset.training_texts())
            vectors = build("embedding", config["embedding"]).build(tokens, config["seed"])
            self._tables[name] = WordTable.of(vectors), coverage(vectors, tokens)
        return self._tables[name]


def _fingerprint(corpus: Corpus) -> str:
    return digest([int(rows.hash_rows().sum()) for rows in (corpus.train, corpus.test)])
