"""Where things lie in a study. Paths are relative to its folder, and agree with dvc.yaml."""

from pathlib import Path

import embedgrid

PLAN = Path("params.yaml")
CONF = Path("conf")
DATA = Path("data")
SPECS = DATA / "specs"
REPORTS = Path("reports")
MODELS = Path("models")
CACHE = Path(".embedgrid") / "cache"

PACKAGE = Path(embedgrid.__file__).parent
# A wheel carries a copy of the repository's study files; a checkout has the originals.
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parents[1]


def is_study(folder: Path) -> bool:
    return (folder / PLAN).is_file() and (folder / CONF / "runs.yaml").is_file()


def stage_folder(kind: str, dataset: str) -> Path:
    """`kind` is corpora, folds, tokens, features, vectors or results."""
    return DATA / kind / dataset


def result_folder(dataset: str, candidate: str) -> Path:
    results = stage_folder("results", dataset)
    if candidate == "blend":
        return results / "blend"
    return results / ("grid" if candidate.count("+") == 2 else "candidates") / candidate
