"""An install with no pins, on the newest Python at hand: it fails first when a library changes."""

import shutil
import subprocess
import sys

import pytest
from studies import run, scores, tickets, write_table

from embedgrid.study.templates import TEMPLATE

pytestmark = pytest.mark.slow

NEWEST_PYTHON = "3.13"
# Gigabytes, mostly for GPUs. Leaving torch out also shows that the rest runs without it, as it must on an Intel Mac.
LEFT_OUT = ["torch", "nvidia-nccl-cu12", "nvidia-nccl-cu13"]
TESTS = ["models/test_linear.py", "models/test_xgboost.py", "features/test_encoders.py"]


def newest_python():
    """On an older Python, pip finds older releases of NumPy, scikit-learn and XGBoost."""
    if shutil.which("pyenv"):
        found = subprocess.run(["pyenv", "prefix", NEWEST_PYTHON], capture_output=True, text=True)
        if not found.returncode:
            return f"{found.stdout.strip()}/bin/python"
    return shutil.which(f"python{NEWEST_PYTHON}") or sys.executable


def test_the_newest_libraries_work(tmp_path):
    uv, python, alone = [sys.executable, "-m", "uv"], tmp_path / "env/bin/python", {"PYTHONPATH": ""}
    (tmp_path / "left-out.txt").write_text("\n".join(LEFT_OUT))
    run(tmp_path, *uv, "venv", "--python", newest_python(), "env")
    install = [
        *uv,
        "pip",
        "install",
        "--python",
        python,
        "--excludes",
        "left-out.txt",
        "--refresh-package",
        "embedgrid",
    ]
    run(tmp_path, *install, TEMPLATE, "pytest", "pytest-timeout", "hypothesis")

    write_table(tmp_path / "tickets.csv", *tickets())
    command = [python.with_name("embedgrid"), "compare", "tickets.csv", "--plan", "fast", "--out", "study"]
    assert "Warning" not in run(tmp_path, *command, env=alone)
    assert scores(tmp_path / "study/reports")["nbsvm"][0] > 0.7
    pytest_there = [python, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    run(TEMPLATE, *pytest_there, *(f"tests/{path}" for path in TESTS), env=alone)
    every_family = ["tests/models/test_saving.py", "-k", "moved_model and not cbow"]
    run(TEMPLATE, *pytest_there, *every_family, "-W", "error::FutureWarning", env=alone)
