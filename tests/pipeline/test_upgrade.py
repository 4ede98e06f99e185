"""A study that the released version made and ran, opened by this one."""

import subprocess
import sys
import tarfile
from io import BytesIO

import numpy as np
import pytest
import yaml
from studies import edit_yaml, run, scores, stages_run, tickets, write_table

from embedgrid import load_model
from embedgrid.evaluation.result_files import load_result
from embedgrid.study.templates import TEMPLATE

pytestmark = pytest.mark.slow

FORMAT_1_COMMIT = "cd9e706"
TEXTS = tickets(20, seed=1)[0]
PREDICT = "import embedgrid, sys; print(embedgrid.load_model('models/tickets').predict_proba(sys.argv[1:]).tolist())"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The study, and the probabilities that its model gave then."""
    home = tmp_path_factory.mktemp("released")
    archive = subprocess.run(["git", "archive", FORMAT_1_COMMIT], cwd=TEMPLATE, capture_output=True)
    if archive.returncode:
        pytest.skip("this copy has no git history")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(home / "code", filter="data")
    study, old = home / "study", {"PYTHONPATH": str(home / "code/src")}
    run(home, "embedgrid", "init", study, "--plan", "fast", env=old)
    table = yaml.safe_load((study / "conf/dataset/table.yaml").read_bytes())
    table["path"] = str(write_table(home / "tickets.csv", *tickets()))
    (study / "conf/dataset/tickets.yaml").write_text(yaml.safe_dump(table))
    members = ["naive_bayes", "svm"]
    edit_yaml(study / "params.yaml", datasets=["tickets"], candidates=members, blend=members)
    pipeline = (study / "dvc.yaml").read_text().replace("\nplots:", "\n  mine:  # The user's.\n    cmd: echo\n\nplots:")
    (study / "dvc.yaml").write_text(pipeline)
    run(study, "dvc", "repro", env=old)
    return study, yaml.safe_load(run(study, sys.executable, "-c", PREDICT, *TEXTS, env=old))


@pytest.fixture
def study(released, tmp_path):
    run(None, "cp", "-a", released[0], tmp_path / "study")
    return tmp_path / "study"


def test_its_model_and_results_open_as_they_are(study, released):
    import mlflow.pyfunc

    model = load_model(study / "models/tickets")
    np.testing.assert_allclose(model.predict_proba(TEXTS), np.array(released[1], float), atol=1e-6)
    assert list(mlflow.pyfunc.load_model(study / "models/tickets").predict({"text": TEXTS})) == list(
        model.predict(TEXTS)
    )
    result = load_result(study / "data/results/tickets/candidates/svm")
    assert result.cv_score == pytest.approx(scores(study / "reports")["svm"][1], abs=1e-6)
    assert np.mean(result.validation.predicted == result.validation.labels) == pytest.approx(result.cv_score, abs=0.02)
    run(study, "embedgrid", "save", "svm", "kept")
    assert load_model(study / "kept").score(*tickets(60, seed=2)) > 0.7


@pytest.mark.parametrize("command", [("dvc", "repro"), ("embedgrid", "compare", "{table}", "--out", ".")], ids=" ".join)
def test_one_run_upgrades_it_and_keeps_the_users_edits(study, released, command):
    table = released[0].with_name("tickets.csv")
    assert "Upgraded this study" in run(study, *(part.format(table=table) for part in command))
    assert set(scores(study / "reports")) == {"naive_bayes", "svm", "blend"}
    assert '"format": 2' in (study / "models/tickets/model.json").read_text()
    assert "# The user's." in (study / "dvc.yaml").read_text()
    before = scores(study / "reports")
    stages_run(study)
    assert scores(study / "reports") == before
    assert stages_run(study) <= {"mine"}
