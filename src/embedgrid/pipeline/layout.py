"""Where things lie in a study, relative to its folder. The stages' own outputs are in stages/graph.py."""

from pathlib import Path

PLAN = Path("params.yaml")
CONF = Path("conf")
SPECS = Path("data") / "specs"
REPORTS = Path("reports")
MODELS = Path("models")
CACHE = Path(".embedgrid") / "cache"


def is_study(folder: Path) -> bool:
    return (folder / PLAN).is_file() and (folder / CONF / "runs.yaml").is_file()
