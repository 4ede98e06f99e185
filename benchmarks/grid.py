"""The grid's rows of the speed table: a real `dvc repro` from cold caches, beside the tutorial's way."""

import sys

import numpy as np

from benchmarks.jobs import GENSIM_ROWS
from benchmarks.markdown import duration, print_header, print_row
from benchmarks.measuring import measure
from benchmarks.race import Check, Race, Side, print_result
from benchmarks.sides.grid_cells import CELLS, EMBEDDINGS, FOLDS, WEIGHTINGS, sampled_folds
from benchmarks.studies import make_study
from embedgrid.runtime.folders import read_json

_LOOP_TEXTS = 1_000
_MARGIN = 0.003


def grid(race: Race) -> None:
    folds, cache, study = race.options.folds, race.folder / "cold-cache", race.folder / "study"
    files = {name: race.vector_file(name) for name in EMBEDDINGS}
    make_study(study, "full", _settings(race, files))
    repro = measure(sys.executable, "-m", "dvc", "repro", folder=study, cache=cache)
    ours = Side("dvc repro", times=[repro.seconds], peak_bytes=repro.peak_bytes)
    results = [read_json(study / f"data/results/imdb/grid/{e}+{w}+xgboost/result.json") for e, w in CELLS]
    by_fold = np.array([result["fold_scores"]["accuracy"] for result in results])
    accuracies = np.array([scores[sampled_folds(cell, folds)].mean() for cell, scores in enumerate(by_fold)])

    peer = Side("grid_cells.tutorial", {"files": files, "folds": folds, "rows": GENSIM_ROWS, "texts": _LOOP_TEXTS})
    race.run_once(peer, cache)
    beside = "gensim, loops and XGBoost"
    method = (
        f"ours a whole `dvc repro` from cold caches, with final models, report and MLflow. The peer is scaled from "
        f"{GENSIM_ROWS:,} rows of each file (to {duration(float(peer['reading_seconds']))}), loops on {_LOOP_TEXTS:,} "
        f"texts, and {folds} of each cell's {FOLDS} folds (to {duration(float(peer['fit_seconds']))}); "
        f"its memory is the sample's"
    )
    print_result("the IMDB grid, our defaults", beside, peer, ours, (6, 10), _close(accuracies, peer), method)

    same = Side("grid_cells.embedgrid", {"folds": folds})
    race.run_once(same)
    same.times = [repro.seconds - sum(result["cv_seconds"] for result in results) + same.seconds]
    method = f"ours is the run above, with its cross-validation replaced by {folds} fold(s) of each cell, scaled"
    check = _close(same["accuracies"], peer)
    print_result("the IMDB grid, identical hyperparameters", beside, peer, same, (None, None), check, method)

    print(f"\nAccuracy on the same {folds} fold(s) of each cell. One fold is a noisy measure; `--folds 10` runs all.")
    print_header("Cell", "Peer", "Ours, identical hyperparameters", "Ours, defaults", "Ours, defaults, all folds")
    for cell, *scores in zip(CELLS, peer["accuracies"], same["accuracies"], accuracies, by_fold.mean(1), strict=True):
        print_row("+".join(cell), *(f"{score:.4f}" for score in scores))


def _settings(race: Race, files: dict[str, str]) -> dict[str, dict]:
    cells = {"embeddings": list(EMBEDDINGS), "weightings": list(WEIGHTINGS), "models": ["xgboost"]}
    plan = {"datasets": ["imdb"], "tokenizer": "words", "candidates": [], "blend": []}
    return {
        "params.yaml": plan | {"grid": {"datasets": ["imdb"], **cells}},
        "conf/dataset/imdb.yaml": {"path": str(race.folder / "imdb")},
        **{f"conf/embedding/{name}.yaml": {"path": path} for name, path in files.items()},
    }


def _close(accuracies: np.ndarray, peer: Side) -> Check:
    gains = accuracies - peer["accuracies"]
    close = gains >= -_MARGIN
    spread = f"mean {100 * gains.mean():+.2f}, worst {100 * gains.min():+.2f}"
    return Check(close.all(), f"{close.sum()} of {len(close)} cells within 0.3 points or better ({spread})")
