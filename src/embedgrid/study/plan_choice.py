"""The candidates that a named plan runs on some texts. Counts decide, never a clock."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from embedgrid.corpora.labelled_rows import bytes_of_text
from embedgrid.corpora.roles import TEXT
from embedgrid.corpora.source_rows import SourceRows
from embedgrid.runtime.settings import read_yaml
from embedgrid.study.components import build
from embedgrid.study.plan import Plan
from embedgrid.study.templates import TEMPLATE

PLANS = ("auto", "fast", "quick", "full", "best")

_CHARACTER_CANDIDATE = "char_ngrams+svm"
# Character n-grams take four times the time and memory of the next dearest candidate, and add least on much data.
MAX_BYTES_FOR_CHARACTERS = 100_000_000
_OFFLINE = (
    "The sentence encoders could not be downloaded, so only the fast candidates ran. "
    "Run this again with a network: on little data, encoders often gain several points."
)


def base_plan(name: str) -> str:
    """The file in plans/ that a plan starts from."""
    return "fast" if name in ("auto", "best") else name


def choose_plan(name: str, dataset: str, rows: SourceRows, study: Path = TEMPLATE, in_use: Sequence[str] = ()) -> Plan:
    """`rows` may stop after MAX_BYTES_FOR_CHARACTERS. The plan's `chosen` says in sentences what it leaves out.

    If an encoder cannot be downloaded, `auto` goes on without any, unless the study has that one `in_use` already.
    """
    plan = Plan.read(TEMPLATE / "plans" / f"{base_plan(name)}.yaml")
    candidates, blend, notes, cautions = list(plan.candidates), list(plan.blend), [], []
    if bytes_of_text(rows.train) >= MAX_BYTES_FOR_CHARACTERS:
        notes.append(f"The data is large, so the plan leaves out {_CHARACTER_CANDIDATE}.")
        candidates.remove(_CHARACTER_CANDIDATE)
        blend.remove(_CHARACTER_CANDIDATE)
    if name != base_plan(name):
        from embedgrid.features.encoders import EncoderUnavailable
        from embedgrid.study.encoder_choice import choose_encoders

        keys = [column.key for column in rows.columns if column.role == TEXT]
        texts = pl.concat([split[key] for split in (rows.train, rows.test) if split is not None for key in keys])
        choice = choose_encoders(texts, name)
        added = [f"{features}+ridge" for features in choice.features]
        try:
            for features in choice.features:
                build("features", read_yaml(study / "conf" / "features" / f"{features}.yaml")).fetch()
            candidates, blend, notes = candidates + added, blend + added, notes + choice.notes
        except EncoderUnavailable:
            if name == "best" or set(added) & set(in_use):
                raise
            cautions.append(_OFFLINE)
    return replace(
        plan,
        datasets=[dataset],
        candidates=candidates,
        blend=blend,
        grid=plan.grid | {"datasets": [dataset]},
        chosen={"plan": name, "notes": notes, "cautions": cautions},
    )
