"""The `compare` command, and the DVC study that it leaves."""

import re
import shutil

import pandas as pd
import pytest
from studies import TOPICS, edit_yaml, run, scores, stages_run, tickets, write_table

import embedgrid
from embedgrid import load_model
from embedgrid.pipeline.dvc import finished_study

TYPED = dict(zip(["007", "C++", "Négatif"], TOPICS.values(), strict=True))
OFFLINE = {"HF_HUB_OFFLINE": "1"}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """The default plan, on a machine with no network and no encoder."""
    home = tmp_path_factory.mktemp("compare")
    write_table(home / "my tickets.csv", *tickets(150, topics=TYPED))
    output = run(home, "embedgrid", "compare", "my tickets.csv", env=OFFLINE | {"HF_HOME": str(home / "hub")})
    return home, output


@pytest.fixture
def study(first, tmp_path):
    """A copy of the study, with a copy of the file beside it."""
    shutil.copytree(first[0], tmp_path, dirs_exist_ok=True, symlinks=True)
    return tmp_path / "my_tickets-study"


def compare_again(study, *options, **settings):
    command = ("embedgrid", "compare", "my tickets.csv", "--plan", "fast", *options)
    return run(study.parent, *command, **settings)


def own_file(study):
    edit_yaml(study / "conf/dataset/my_tickets.yaml", path=str(study.parent / "my tickets.csv"))
    return study.parent / "my tickets.csv"


def test_it_shows_the_check_the_leaderboard_and_the_next_command(first):
    home, output = first
    assert re.search(
        r"(?s)Data check.*ranked by 5-fold CV.*embedgrid predict my_tickets-study/models/my_tickets", output
    )
    assert "Running stage" not in output
    assert len(output.splitlines()) < 50
    model = load_model(home / "my_tickets-study/models/my_tickets")
    assert model.predict(list(TYPED.values())).tolist() == list(TYPED)


def test_without_a_network_it_runs_the_fast_candidates_and_says_so(first):
    home, output = first
    assert len(scores(home / "my_tickets-study/reports")) == 8
    for shown in (output, (home / "my_tickets-study/reports/report.html").read_text(encoding="utf-8")):
        assert "encoders could not be downloaded" in shown


def test_python_gives_the_same_leaderboard(first):
    saved = pd.read_csv(first[0] / "my_tickets-study/reports/leaderboard.csv")
    in_memory = embedgrid.compare(first[0] / "my tickets.csv", plan="fast").leaderboard
    assert list(in_memory) == list(saved)
    figures = [name for name in saved if re.match("candidate|diff_|test_|cv_(?!seconds)", name)]
    pd.testing.assert_frame_equal(in_memory[figures], saved[figures], atol=1e-6)


def test_dvc_has_nothing_to_retrain(study):
    assert stages_run(study) == set()


def test_a_plan_with_no_blend_and_a_winner_that_picks_a_device(study):
    edit_yaml(study / "params.yaml", candidates=["counts+xgboost"], blend=[])
    shutil.rmtree(study / "data/results")
    own_file(study)
    compare_again(study)
    assert list(scores(study / "reports")) == ["counts+xgboost"]
    assert stages_run(study) == set()


def test_a_changed_file_updates_the_study_and_a_failed_run_says_what_is_stale(study):
    edit_yaml(study / "params.yaml", candidates=["svm"], blend=[])
    table = write_table(own_file(study), *tickets(150))
    assert "Running train my_tickets svm" in compare_again(study, "--verbose")
    assert list(scores(study / "reports")) == ["svm"]
    assert load_model(study / "models/my_tickets").classes == list(TOPICS)

    write_table(table, ["one class only"] * 30, ["a"] * 30)
    assert "The model and the report are from an earlier run" in compare_again(study, fails=True)


def test_the_verdict_says_that_the_file_changed_during_the_run(first, monkeypatch):
    monkeypatch.chdir(first[0] / "my_tickets-study")
    table = first[0] / "my tickets.csv"
    before = table.read_bytes()

    def says_so():
        return any("changed during this run" in each for each in finished_study.study_sections()["my_tickets"].cautions)

    assert not says_so()
    try:
        table.write_bytes(before + b"one more,007\r\n")
        assert says_so()
    finally:
        table.write_bytes(before)


@pytest.mark.slow
def test_dvc_makes_the_same_numbers_again(study):
    before = scores(study / "reports")
    for folder in ("data", "reports", "models", ".dvc/cache", ".embedgrid"):
        shutil.rmtree(study / folder)
    assert "train@my_tickets-nbsvm" in stages_run(study)
    assert scores(study / "reports") == before


@pytest.mark.slow
def test_a_colleague_needs_only_git_and_dvc_pull(study, tmp_path):
    edit_yaml(study / "params.yaml", candidates=["naive_bayes"], blend=[])
    shutil.rmtree(study / "data/results")  # Those of dropped candidates are not pushed, so the blend would run again.
    table = own_file(study)
    compare_again(study)
    run(study, "dvc", "remote", "add", "--default", "shared", tmp_path / "remote")
    run(study, "dvc", "push")
    run(study, "git", "add", "--all")
    run(study, "git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Run")
    table.unlink()
    run(tmp_path, "git", "clone", study, "theirs")
    theirs = tmp_path / "theirs"

    assert "dvc pull" in run(theirs, "dvc", "repro", fails=True)
    run(theirs, "dvc", "pull")
    assert stages_run(theirs) == set()
    assert load_model(theirs / "models/my_tickets").classes == list(TYPED)
    edit_yaml(theirs / "params.yaml", candidates=["naive_bayes", "svm"])
    assert "train@my_tickets-svm" in stages_run(theirs)


@pytest.mark.slow
def test_a_table_in_memory_becomes_a_study_folder(tmp_path):
    texts, labels = tickets(120)
    frame = pd.DataFrame({"text": texts, "label": [len(label) for label in labels]})
    study = embedgrid.compare(frame, plan="fast", metric="accuracy", out=tmp_path / "study")
    assert set(study.model.predict(texts)) == set(frame["label"])
    assert set(study.leaderboard["metric"]) == {"accuracy"}
    assert "Leaderboard" in study.report().html
    assert stages_run((tmp_path / "study").rename(tmp_path / "moved")) == set()
