"""The worked guide's commands, as they stand in it."""

import re

import polars as pl
import pytest
from studies import run, tickets

from embedgrid.study.templates import TEMPLATE

pytestmark = pytest.mark.slow


def test_the_guide_goes_from_tickets_to_routing(tmp_path):
    for seed, (name, rows) in enumerate({"tickets": 600, "new": 200, "checked": 100}.items()):
        texts, teams = tickets(rows, seed)
        table = pl.DataFrame({"text": texts, "team": teams})
        table.drop(["team"] * (name == "new")).write_csv(tmp_path / f"{name}.csv")
    commands = re.findall(r"(?s)```sh\n(.*?)```", (TEMPLATE / "docs/guide.md").read_text(encoding="utf-8"))
    outputs = [run(tmp_path, "sh", "-c", command) for command in commands]

    assert len(commands) == 5
    assert "minilm+ridge" in outputs[0]
    routed = (
        pl.read_csv(tmp_path / "routed.csv").with_columns(team=pl.Series(tickets(200, 1)[1])).drop_nulls("prediction")
    )
    assert len(routed) > 100
    assert (routed["prediction"] == routed["team"]).mean() >= 0.88
    assert (tmp_path / "router/pyproject.toml").is_file()
