"""Classifiers from scikit-learn or from the user's own file, and one model twice in a plan."""

import csv
import json
import sys

import pytest
from studies import edit_yaml, make_study, run, scores, stages_run

from embedgrid import InputError, load_model

OWN_FILE = """
import numpy as np
from sharpness import SHARPNESS

class Centroid:
    def __init__(self, power=1):
        self.power = power

    def fit(self, X, y):
        self.centres = np.vstack([np.asarray(X[y == label].mean(axis=0)) for label in np.unique(y)]) ** self.power

    def predict(self, X):
        return self.decision_function(X).argmax(axis=1)

    def decision_function(self, X):
        return SHARPNESS * (X @ self.centres.T)
"""
PIPELINE = """
_target_: sklearn.pipeline.Pipeline
steps:
  - [words, {_target_: sklearn.feature_extraction.text.TfidfVectorizer, ngram_range: [1, 2]}]
  - [model, {_target_: sklearn.linear_model.SGDClassifier}]
"""
VARIANTS = {name: {"of": "tfidf+centroid", "model": {"power": power}} for name, power in (("flat", 0.5), ("peaked", 4))}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = make_study(tmp_path_factory.mktemp("own"), ["text+pipeline", "flat", "peaked"], ["text+pipeline", "flat"])
    (study / "my_models.py").write_text(OWN_FILE)
    (study.parent / "sharpness.py").write_text("SHARPNESS = 10\n")
    (study / "conf/model/centroid.yaml").write_text("_target_: my_models.Centroid\n")
    (study / "conf/model/pipeline.yaml").write_text(PIPELINE)
    edit_yaml(study / "params.yaml", variants=VARIANTS)
    run(study.parent, "embedgrid", "compare", "tickets.csv", "--out", study)
    return study


def test_they_join_the_leaderboard_and_each_variant_has_its_own_score(study):
    board = scores(study / "reports")
    assert min(board["text+pipeline"][1], board["flat"][1]) > 0.75
    assert board["flat"][1] > board["peaked"][1]
    shown = json.loads((study / "reports/metrics.json").read_bytes())["tickets"]
    assert [shown["cv_flat"], shown["cv_peaked"]] == pytest.approx([board["flat"][1], board["peaked"][1]], abs=1e-5)


def test_loading_imports_only_what_the_caller_allows(study):
    run(study, "embedgrid", "save", "flat", "kept")
    with pytest.raises(InputError, match=r"--allow my_models\.Centroid"):
        load_model(study / "kept")
    assert "my_models" not in sys.modules
    assert not [path for path in (study / "kept").iterdir() if path.read_bytes().startswith(b"\x80")]
    command = ("embedgrid", "predict", "kept", "--allow", "my_models.Centroid")
    assert "billing" in run(study, *command, input="text\nrefund invoice tax\n")


@pytest.mark.slow
def test_an_edit_to_the_users_files_reruns_their_candidates_alone(study):
    assert stages_run(study) == set()
    (study.parent / "sharpness.py").write_text("SHARPNESS = 200\n")
    assert {stage for stage in stages_run(study) if "train" in stage} == {"train@tickets-flat", "train@tickets-peaked"}


@pytest.mark.slow
def test_dvc_exp_show_has_the_setting_and_its_score(study):
    for key, value in (("name", "test"), ("email", "test@localhost")):
        run(study, "git", "config", f"user.{key}", value)
    run(study, "git", "add", "--all")
    run(study, "git", "commit", "-m", "Run")
    run(study, "dvc", "exp", "run", "-S", "variants.peaked.model.power=2")
    header, *rows = filter(None, csv.reader(run(study, "dvc", "exp", "show", "--csv").splitlines()))
    setting, score = header.index("variants.peaked.model.power"), header.index("tickets.cv_peaked")
    assert len({(row[setting], row[score]) for row in rows if row[setting] in ("2", "4")}) == 2
