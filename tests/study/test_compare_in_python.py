"""`embedgrid.compare`, and the model that it returns."""

import json
import pickle
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from bs4 import BeautifulSoup
from families import validate
from sklearn import metrics
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import cross_val_score
from studies import TOPICS, run, tickets, write_table

import embedgrid
from embedgrid import InputError, TextClassifier
from embedgrid.storage.tree import flatten

TEXTS, LABELS = tickets(200)
NEW, TRUTH = tickets(90, seed=1)
FRAME = pd.DataFrame({"body": TEXTS, "team": LABELS})


def compare(data, **options):
    return embedgrid.compare(data, plan="fast", **options)


def scores_of(study):
    return study.leaderboard[["candidate", "cv_macro_f1", "test_macro_f1"]].to_numpy().tolist()


@pytest.fixture(scope="module")
def study():
    return compare(FRAME, text="body", label="team")


def test_a_path_or_any_table_in_any_order_gives_the_same_study(study, tmp_path):
    for data in (pl.from_pandas(FRAME[::-1]), write_table(tmp_path / "tickets.csv", TEXTS, LABELS)):
        assert scores_of(compare(data)) == scores_of(study)


def test_it_writes_nothing_and_imports_neither_dvc_nor_mlflow(tmp_path):
    write_table(tmp_path / "tickets.csv", TEXTS, LABELS)
    script = "import sys, embedgrid; embedgrid.compare('tickets.csv', plan='fast').report(); print(*sys.modules)"
    assert not {"dvc", "mlflow", "hydra", "torch"} & set(run(tmp_path, sys.executable, "-c", script).split())
    assert [path.name for path in tmp_path.iterdir()] == ["tickets.csv"]


def test_the_study_and_its_report_display_in_a_notebook(study, tmp_path):
    names = [row.select("td")[1].text for row in BeautifulSoup(study._repr_html_(), "html.parser").select("tbody tr")]
    assert names == study.leaderboard["candidate"].tolist()
    frame = BeautifulSoup(study.report(tmp_path / "page.html")._repr_html_(), "html.parser").iframe
    assert frame["srcdoc"] == (tmp_path / "page.html").read_text(encoding="utf-8")


def test_the_model_learns_from_held_out_rows_but_never_from_a_given_test_set(study):
    def rows_learned_from(model):
        # Each row has a word of its own, which the model knows only if it learned from that row.
        return sum(word.startswith("only") for word in model.members[0].features.index_.vocabulary.words)

    marked = pd.DataFrame({"text": [f"{text} only{'x' * row}" for row, text in enumerate(TEXTS)], "label": LABELS})
    for_naive_bayes = {"candidates": ["naive_bayes"], "blend": []}
    with pytest.MonkeyPatch.context() as patch:
        choose = embedgrid.study.in_memory.choose_plan
        patch.setattr(embedgrid.study.in_memory, "choose_plan", lambda *a: replace(choose(*a), **for_naive_bayes))
        assert rows_learned_from(compare(marked).model) == 200
        assert rows_learned_from(compare(marked[:150], test=marked[150:]).model) == 150
    assert "refitted on all 200" in repr(study)


def test_a_text_that_training_repeats_gets_its_label():
    answers = {"ok": "yes", "sure": "yes", "yes": "yes", "no": "no", "nope": "no", "thanks": "thanks", "ta": "thanks"}
    model = compare({"text": [*answers] * 20, "label": [*answers.values()] * 20}).model
    assert model.predict([text.upper() for text in answers]).tolist() == list(answers.values())


def test_a_blank_text_gets_no_prediction(study):
    answers = study.model.answers(["", " \n", None, "refund invoice"])
    assert answers["prediction"] == [None, None, None, "billing"]
    assert answers["confidence"][:3] == [None] * 3
    assert study.model.predict(["", "refund invoice"]).tolist() == ["", "billing"]


def test_a_table_is_read_by_its_column_and_rows_of_one_are_refused(study):
    new, expected = pd.DataFrame({"id": range(90), "body": NEW}), study.model.predict(NEW).tolist()
    for table in ({"text": NEW}, new, new[["body"]], pl.from_pandas(new), new.to_dict("records")):
        assert study.model.predict(table).tolist() == expected
    for rows in (new[["body"]].to_numpy().tolist(), new[["body"]].to_numpy(), new.astype(str).to_numpy().tolist()):
        with pytest.raises(InputError, match="column"):
            study.model.predict(rows)
    with pytest.raises(InputError, match="no column 'body'"):
        study.model.predict({"a": NEW, "b": NEW})


@pytest.mark.parametrize("names", [(2, 10, -1), (True, False, False)], ids=["integers", "booleans"])
def test_typed_labels_come_back_as_they_were(names):
    typed = dict(zip(TOPICS, names, strict=True))
    model, truth = compare(FRAME.assign(team=FRAME["team"].map(typed))).model, pd.Series(TRUTH).map(typed)
    assert model.classes_.tolist() == sorted(set(names))
    assert model.predict(NEW).dtype == truth.dtype
    assert (model.predict(NEW) == truth).mean() == model.score(NEW, truth) > 0.75


def test_the_model_works_as_a_fitted_scikit_learn_classifier(study):
    model = study.model
    assert is_classifier(model)
    assert metrics.get_scorer("accuracy")(model, NEW, TRUTH) == model.score(NEW, TRUTH) > 0.75
    assert metrics.get_scorer("neg_log_loss")(model, NEW, TRUTH) > -0.6
    assert CalibratedClassifierCV(FrozenEstimator(model), cv=2).fit(NEW, TRUTH).score(NEW, TRUTH) > 0.75
    assert cross_val_score(FrozenEstimator(model), NEW, TRUTH, cv=2).mean() > 0.75


def test_text_classifier_is_the_comparison_as_an_estimator(study):
    fitted = clone(TextClassifier("fast")).fit(TEXTS, LABELS)
    np.testing.assert_array_equal(fitted.predict_proba(NEW), study.model.predict_proba(NEW))
    copy = pickle.loads(pickle.dumps(fitted))
    assert copy.predict(NEW).tolist() == study.model.predict(NEW).tolist()
    assert copy.predict([""])[0] in TOPICS


@pytest.mark.parametrize(
    "estimator", [TextClassifier("fast"), embedgrid.NbSvmClassifier(), embedgrid.CbowClassifier(min_steps=60)], ids=repr
)
def test_sample_weight_decides_between_rows_that_disagree(estimator):
    other_texts, other_labels = tickets(200, seed=2)
    shifted = dict(zip(TOPICS, np.roll(list(TOPICS), 1), strict=True))
    texts, labels = TEXTS + other_texts, LABELS + [shifted[label] for label in other_labels]
    assert clone(estimator).fit(texts, labels, sample_weight=np.repeat([1, 0.02], 200)).score(NEW, TRUTH) > 0.7
    assert clone(estimator).fit(texts, labels, sample_weight=np.repeat([0.02, 1], 200)).score(NEW, TRUTH) < 0.2


@pytest.mark.parametrize("family", ["svm", "char_svm", "nbsvm", "logistic"])
def test_a_word_that_the_model_does_not_use_is_not_stored(family):
    model, _ = validate(family, [f"{TEXTS[0]} account ǂ99887766", *TEXTS[1:]], LABELS)
    if family == "logistic":  # Its table gives any word a vector from its pieces, so take those away.
        features = model.members[0].features
        features.vectors = replace(features.vectors, subwords=None)
        model.members[0] = model.members[0].compacted()
    stored = json.dumps(flatten(model, []), ensure_ascii=False)
    assert "ǂ" not in stored
    assert family == "char_svm" or "invoice" in stored


@pytest.mark.parametrize(("option", "message"), [({"metric": "auc"}, "macro_f1"), ({"label": "queue"}, "label=")])
def test_bad_options_say_what_to_change(option, message):
    with pytest.raises(InputError, match=message):
        compare(FRAME, **option)
