"""How `compare` makes and updates a study folder."""

import polars as pl
import pytest
import yaml
from studies import edit_yaml, tickets, write_table

from embedgrid import InputError
from embedgrid.pipeline.config.loader import compose_all, open_study
from embedgrid.pipeline.dvc.study_setup import Request, set_up_study
from embedgrid.study import plan_choice
from embedgrid.study.plan import Plan


@pytest.fixture
def set_up(tmp_path, monkeypatch):
    """`compare` up to the point where it runs the stages."""
    monkeypatch.chdir(tmp_path)
    table = write_table(tmp_path / "tickets.csv", *tickets())
    return lambda data=table, plan="fast", **flags: set_up_study(Request(data, flags, plan), tmp_path / "study")


def test_someone_elses_folder_is_left_alone(set_up, tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study/notes.txt").write_text("mine")
    with pytest.raises(InputError, match="--out"):
        set_up()
    assert [path.name for path in (tmp_path / "study").iterdir()] == ["notes.txt"]


def test_another_file_of_the_same_name_does_not_take_over_a_study(set_up, tmp_path):
    set_up()
    (tmp_path / "other").mkdir()
    with pytest.raises(InputError, match="not a study of"):
        set_up(write_table(tmp_path / "other/tickets.csv", *tickets(seed=1)))


def test_bad_input_leaves_no_folder(set_up, tmp_path):
    with pytest.raises(InputError, match="text"):
        set_up(label="queue")
    assert [path.name for path in tmp_path.iterdir()] == ["tickets.csv"]


def test_a_plan_adds_its_grid_and_keeps_the_edits(set_up, tmp_path):
    set_up()
    edit_yaml(tmp_path / "study/params.yaml", seed=7, blend=[])
    set_up(plan="quick")
    plan = Plan.read(tmp_path / "study/params.yaml")
    assert (plan.seed, len(plan.names_for("tickets"))) == (7, 16)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize(("padded", "has_characters"), [("text", False), ("notes", True)])
def test_the_amount_of_text_decides_on_character_ngrams(set_up, tmp_path, monkeypatch, suffix, padded, has_characters):
    monkeypatch.setattr(plan_choice, "MAX_BYTES_FOR_CHARACTERS", 200_000)
    rows = pl.read_csv(tmp_path / "tickets.csv").with_columns(notes=pl.lit(""))
    table = tmp_path / f"padded.{suffix}"
    getattr(rows.with_columns(pl.col(padded) + " again" * 200), f"write_{suffix}")(table)
    assert (table.stat().st_size > 200_000) == (suffix == "csv")
    set_up(table, text="text", label="label")
    assert ("char_ngrams+svm" in Plan.read(tmp_path / "study/params.yaml").candidates) == has_characters


@pytest.mark.parametrize("column", ["no", "007", "${oc.env:HOME}", "a\\${b}", "a: b # c"])
def test_column_names_stay_text(set_up, tmp_path, monkeypatch, column):
    table = tmp_path / "tickets.csv"
    table.write_text(table.read_text().replace("label", column, 1))
    set_up(label=column)
    set_up()
    monkeypatch.chdir(tmp_path / "study")
    assert compose_all(open_study()[1], [{}])[0][0]["dataset"]["label"] == column


@pytest.mark.parametrize("stem", ["2024", "null", "отзывы", "a b$(x)", "-x"])
def test_any_file_name_gives_a_usable_data_set_name(set_up, tmp_path, stem):
    set_up((tmp_path / "tickets.csv").rename(tmp_path / f"{stem}.csv"))
    (name,) = Plan.read(tmp_path / "study/params.yaml").datasets
    assert yaml.safe_load((tmp_path / f"study/conf/dataset/{name}.yaml").read_bytes())["path"].endswith(f"{stem}.csv")


def test_a_plan_is_chosen_again_until_it_is_edited(set_up, tmp_path, monkeypatch):
    def has_characters(limit):
        monkeypatch.setattr(plan_choice, "MAX_BYTES_FOR_CHARACTERS", limit)
        set_up(plan=None)
        return "char_ngrams+svm" in Plan.read(tmp_path / "study/params.yaml").candidates

    set_up()
    assert [has_characters(100), has_characters(10**8)] == [False, True]
    assert "# The candidates whose out-of-fold" in (tmp_path / "study/params.yaml").read_text()
    edit_yaml(tmp_path / "study/params.yaml", blend=[])
    assert has_characters(100)


def test_a_failing_git_gives_one_line_and_leaves_nothing(set_up, tmp_path, monkeypatch):
    """As on a full disk."""
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(tmp_path / "tickets.csv" / "objects"))
    with pytest.raises(InputError, match=r"^cannot make the study .*git: [^\n]*$"):
        set_up()
    assert [path.name for path in tmp_path.iterdir()] == ["tickets.csv"]
