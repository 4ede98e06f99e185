import csv
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from bs4 import BeautifulSoup
from matplotlib.image import imread
from result_folders import with_mistakes, write_result

from embedgrid.reporting.leaderboard import verdict_text
from embedgrid.reporting.page import page_html
from embedgrid.reporting.report import Section, write_report
from embedgrid.runtime.errors import InputError

FILES = {"leaderboard.csv", "fold_scores.csv", "suspect_labels.csv", "metrics.json", "report.html"}
FILES |= {"grid_boxplot.png", "grid_heatmap.png"}
CLASSES = ["<b>差评</b>", r"$\bad{x}$", '"محايد" & अच्छा']
MARKUP = "<script>alert(1)</script> costs $5 or $6 {{ 7 * 7 }}"
EMBEDDING = r"$\oops$<i>词"
LABELS = np.repeat([0, 1, 2], [400, 150, 50])


def check_of(classes):
    return {
        "rows": {"train": 600, "test": 100},
        "classes": [{"label": label, "train": 3, "test": 1} for label in classes],
        "source": ["read <as> typed"],
        "findings": [
            {"name": "duplicates", "count": 4, "message": "4 rows <repeat>"},
            {"name": "empty_texts", "count": 0, "message": "0 rows are empty"},
        ],
    }


@pytest.fixture(scope="module")
def section(tmp_path_factory):
    root = tmp_path_factory.mktemp("results")

    def result(name, every, **fields):
        predicted = with_mistakes(LABELS, np.random.default_rng(every).random(600) < 1 / every)
        return write_result(root, name, LABELS, predicted, dataset="=отзывы", classes=CLASSES, **fields)

    cell = {"embedding": "glove", "weighting": "sif", "coverage": {"tokens": 0.987, "words": 0.5}}
    results = [
        write_result(root, "majority", LABELS, 0 * LABELS, dataset="=отзывы", classes=CLASSES),
        result("glove+sif+xgboost max_depth=3", 3, model="xgboost", **cell),
        result("glove+sif+xgboost max_depth=5", 6, model="xgboost", **cell),
        result("glove+sif+logistic", 10, **cell),
        result("odd+mean+xgboost", 4, embedding=EMBEDDING, weighting="mean"),
        result("@nbsvm", 50, chosen={"C": 0.3, "weights": {"a": 1}}),
    ]
    explanation = {
        "telling_words": {label: ["<br>", "$x$"] for label in CLASSES},
        "learning_curve": [{"rows": 120, "score": 0.8}, {"rows": 480, "score": 0.96}],
        "mistakes": [{"place": 3, "text": MARKUP, "label": CLASSES[0], "predicted": CLASSES[1], "confidence": 0.99}],
        "learning_folds": 2,
        "checked_rows": 600,
        "suspects": [{"place": 319, "label": "a", "suggested": ["b", "c"], "text": "=1+1", "label_probability": 0.01}],
    }
    return Section(results, check_of(CLASSES), explanation, place_name="line", model_folder=Path("models/my data"))


@pytest.fixture(scope="module")
def folder(section, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    (folder / "notes.txt").write_text("mine", encoding="utf-8")
    write_report([section], folder, ["embedgrid compare <a>.csv"])
    return folder


def page_of(folder):
    return BeautifulSoup((folder / "report.html").read_text(encoding="utf-8"), "html.parser")


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def heat_map_texts(folder):
    return [cell.text for cell in page_of(folder).select(".heat th, .heat td")]


def test_it_writes_its_files_and_leaves_the_rest(folder):
    assert {path.name for path in folder.iterdir()} == FILES | {"notes.txt"}


def test_the_leaderboard_is_best_first_and_holds_no_formula(folder, section):
    rows = rows_of(folder / "leaderboard.csv")
    assert [row["candidate"] for row in rows[:2]] == ["'@nbsvm", "glove+sif+logistic"]
    assert {row["dataset"] for row in rows} == {"'=отзывы"}
    promised = "features embedding weighting model cv_accuracy cv_accuracy_std test_accuracy test_macro_f1 fit_seconds"
    assert set(promised.split()) <= set(rows[0])
    scores = sorted((result.cv_score for result in section.results), reverse=True)
    assert [float(row["cv_macro_f1"]) for row in rows] == pytest.approx(scores, abs=1e-6)
    assert float(rows[-1]["diff_macro_f1"]) == pytest.approx(scores[-1] - scores[0], abs=1e-6)


def test_dvc_gets_fold_scores_and_headline_metrics(folder, section):
    folds = [float(row["score"]) for row in rows_of(folder / "fold_scores.csv") if row["candidate"] == "majority"]
    assert folds == pytest.approx(section.results[0].fold_scores["macro_f1"], abs=1e-6)
    headline = json.loads((folder / "metrics.json").read_bytes())["=отзывы"]
    assert headline["winner"] == "@nbsvm"
    assert headline["grid_best_xgboost"] == pytest.approx(section.results[2].cv_score, abs=1e-5)


def test_the_page_shows_users_text_as_typed(folder, section):
    page = page_of(folder)
    typed = [*CLASSES, MARKUP, "<br>", "$x$", "4 rows <repeat>", "read <as> typed", "embedgrid compare <a>.csv"]
    assert [text for text in [*typed, section.recommendation.headline, "98.7%"] if text not in page.text] == []
    assert EMBEDDING in heat_map_texts(folder)


def test_the_page_needs_no_network_and_no_script(folder):
    page = page_of(folder)
    assert not page.select("script, link, iframe, [src], [href]:not([href^='#'])")
    assert "url(" not in page.style.text


def test_a_grid_cell_shows_its_own_models_best_setting(folder, section):
    shallow, deep, logistic = (f"{100 * result.cv_score:.1f}" for result in section.results[1:4])
    texts = heat_map_texts(folder)
    assert deep in texts and shallow not in texts and logistic not in texts
    assert texts.count("not run") == 2


def test_the_same_results_give_the_same_bytes(folder, section, tmp_path):
    write_report([replace(section, results=section.results[::-1])], tmp_path, ["embedgrid compare <a>.csv"])
    assert [name for name in FILES if (tmp_path / name).read_bytes() != (folder / name).read_bytes()] == []


def test_sections_without_grid_or_explanation(tmp_path):
    many = np.arange(600) // 3
    classes = [f"class {index}" for index in range(200)]
    lone = write_result(tmp_path, "nbsvm", many, with_mistakes(many, slice(None, None, 7)))
    guesser = write_result(tmp_path, "majority", LABELS, 0 * LABELS, metric="accuracy")
    sections = [
        Section([lone], check_of(classes), title="many"),
        Section([guesser], check_of(classes[:3]), title="few"),
    ]
    write_report(sections, tmp_path / "new", [])
    page = page_of(tmp_path / "new")
    assert [link.text for link in page.select("nav a")] == ["many", "few"]
    assert len(page.select("#part-1 .confusion tr")) == 25
    assert "class 199" in page.select_one("#part-1 details").text
    assert "commonest is 66.7% accurate" in page.select_one("#part-2").text
    assert imread(tmp_path / "new" / "grid_heatmap.png").std() > 0


def test_sections_on_one_data_set_are_all_kept(tmp_path):
    results = [write_result(tmp_path, f"{k} folds", LABELS, LABELS, folds=np.arange(600) % k) for k in (2, 3)]
    write_report([Section([result], check_of(CLASSES), {}) for result in results], tmp_path, [])
    metrics = json.loads((tmp_path / "metrics.json").read_bytes())
    assert {name: each["winner"] for name, each in metrics.items()} == {
        "tickets (1)": "2 folds",
        "tickets (2)": "3 folds",
    }


def test_a_damaged_result_leaves_the_last_report(tmp_path):
    result = write_result(tmp_path, "nbsvm", LABELS, LABELS)
    (result.folder / "validation.npz").write_bytes(b"PK")
    (tmp_path / "leaderboard.csv").write_bytes(b"old")
    with pytest.raises(InputError, match="damaged"):
        write_report([Section([result], check_of(CLASSES), {})], tmp_path, [])
    assert (tmp_path / "leaderboard.csv").read_bytes() == b"old"


def test_the_terminal_leaderboard_ranks_and_recommends(section):
    lines = verdict_text(section).splitlines()
    assert lines[2].split()[:3] == ["1", "@nbsvm", f"{100 * section.winner.cv_score:.1f}"]
    assert lines[7].split()[:2] == ["6", "majority"]
    advice = section.recommendation
    assert " ".join(lines[9:]) == f"{advice.headline} {advice.detail}"


def test_the_terminal_leaderboard_imports_nothing_heavy():
    code = "import sys, embedgrid.reporting.leaderboard; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"matplotlib", "sklearn", "scipy.stats", "mlflow", "jinja2"} & set(modules)


def test_a_report_without_a_grid_never_imports_matplotlib(tmp_path):
    folder = write_result(tmp_path, "nbsvm", LABELS, LABELS).folder
    code = f"""
import sys, pathlib
from embedgrid.evaluation.result_files import load_result
from embedgrid.reporting.report import Section, write_report
folder = pathlib.Path(sys.argv[1])
write_report([Section([load_result(folder)], {check_of(["a"])!a})], folder, [])
print(*sys.modules)"""
    run = subprocess.run([sys.executable, "-c", code, folder], capture_output=True, text=True, check=True)
    assert (folder / "grid_heatmap.png").exists() and "matplotlib" not in run.stdout.split()


def test_suspect_labels_are_named_by_their_place_and_hold_no_formula(folder):
    (row,) = rows_of(folder / "suspect_labels.csv")
    assert [row[key] for key in ("place_name", "place", "suggested", "text")] == ["line", "319", "b|c", "'=1+1"]


def test_a_model_that_guesses_suspects_no_label(section, tmp_path):
    write_report([replace(section, results=section.results[:1])], tmp_path, [])
    assert (tmp_path / "suspect_labels.csv").read_text().splitlines()[1:] == []
    assert not page_of(tmp_path).select(".advice pre")


def test_the_page_names_the_model_and_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = np.arange(2000) % 2
    best = write_result(tmp_path, "best", labels, labels, fit_seconds=60.0, outside_classes=["mine.Model"])
    cheap = write_result(tmp_path, "cheap", labels, labels)

    def commands(**fields):
        page = BeautifulSoup(page_html([Section([best, cheap], check_of(["a"]), **fields)], []), "html.parser")
        return [command.text for command in page.select(".advice pre")]

    assert commands(model_folder=Path("models/my data")) == [
        "embedgrid predict 'models/my data' NEW.csv --output labelled.csv --allow mine.Model",
        "embedgrid save cheap cheaper-model --dataset tickets",
    ]
    assert [line.split()[2] for line in commands(is_sweep=True)] == [
        f"{each.folder.name}/model" for each in (best, cheap)
    ]
    assert commands() == ["study.model.predict(new_rows)"]


def test_a_blend_is_described_by_the_members_that_it_kept(tmp_path):
    def description(chosen):
        config = {"model": {"members": ["a", "b", "c"]}}
        blend = write_result(tmp_path, "blend", LABELS, LABELS, config=config, chosen=chosen | {"class_balance": 0.5})
        page = BeautifulSoup(page_html([Section([blend], check_of(CLASSES))], []), "html.parser")
        return page.select_one(".leaderboard .name small").text

    assert description({"a": 0.2, "c": 0.7}) == "a weighted vote of c and a"
    assert description({"b": 1.0}).startswith("b alone")


def test_skipped_candidates_are_named_with_their_reason(section):
    section = replace(section, skipped={"cbow": "it reads one column", "mine": "it reads one column."})
    for text in (verdict_text(section), page_html([section], [])):
        assert "Skipped cbow, mine: it reads one column." in text
