import pytest
from studies import make_study, run, scores
from sweeps import logged

from embedgrid.runtime.folders import content_digests

pytestmark = pytest.mark.slow

AUTHOR = {f"GIT_{role}_{key}": "test@localhost" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A study that has run, committed and pushed to a folder."""
    folder = tmp_path_factory.mktemp("sharing")
    study = make_study(folder, candidates=["naive_bayes"])
    run(study, "dvc", "repro")
    run(study, "dvc", "remote", "add", "--default", "team", folder / "remote")
    run(study, "git", "add", "--all")
    run(study, "git", "commit", "--message", "Run the study", env=AUTHOR)
    run(study, "dvc", "push")
    return study


@pytest.fixture
def clone(finished, tmp_path):
    run(tmp_path, "git", "clone", finished, "clone")
    run(tmp_path / "clone", "dvc", "pull")
    return tmp_path / "clone"


def test_a_clone_gets_the_report_without_training(finished, clone):
    assert content_digests(clone / "reports") == content_digests(finished / "reports")

    output = run(clone, "dvc", "repro")
    assert [line.split()[3] for line in output.splitlines() if line.startswith("> ")] == ["configure", "publish"]
    assert content_digests(clone / "reports") == content_digests(finished / "reports")
    assert logged(clone) == [("naive_bayes", "FINISHED")]


def test_a_clone_without_the_data_file_still_gets_the_model(finished, clone):
    table = finished.parent / "tickets.csv"
    hidden = table.rename(table.with_suffix(".away"))
    try:
        run(clone, "dvc", "repro", "--single-item", "publish")
    finally:
        hidden.rename(table)
    assert scores(clone / "reports") == scores(finished / "reports")
    assert run(clone, "embedgrid", "predict", "models/tickets", input="refund my invoice\n").count("billing") == 1


def test_a_queued_experiment_logs_to_the_study_and_leaves_its_model(finished):
    before = content_digests(finished / "models"), content_digests(finished / "reports")
    run(finished, "dvc", "exp", "run", "--queue", "-S", "conf/model/naive_bayes.yaml:alpha=7.0", env=AUTHOR)
    run(finished, "dvc", "exp", "run", "--run-all", env=AUTHOR)

    assert logged(finished) == [("naive_bayes", "FINISHED")] * 2
    assert (content_digests(finished / "models"), content_digests(finished / "reports")) == before
