"""constraints.txt has a wheel of everything for each Python and platform that docs/installing.md names."""

import sys

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from studies import run

from embedgrid.study.templates import TEMPLATE

pytestmark = pytest.mark.slow

PLATFORMS = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "x86_64-pc-windows-msvc",
]


def resolved(python, platform):
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--constraints", "constraints.txt"]
    command += ["--extra", "sample", "--extra", "dev", "--python-version", python, "--python-platform", platform]
    # Hydra's parser is pure Python, and has only a source archive.
    command += ["--only-binary", ":all:", "--no-binary", "antlr4-python3-runtime", "--no-header", "--no-annotate"]
    output = run(TEMPLATE, *command, env={"MACOSX_DEPLOYMENT_TARGET": "14.0"})
    return names(line for line in output.splitlines() if "==" in line)


def names(lines):
    return {canonicalize_name(Requirement(line).name) for line in lines}


@pytest.mark.parametrize("python", ["3.11.0", "3.13"])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_pins_resolve_and_leave_nothing_open(python, platform):
    unpinned = resolved(python, platform) - names((TEMPLATE / "constraints.txt").read_text().splitlines())
    # torch and XGBoost choose their own CUDA libraries.
    assert {name for name in unpinned if not name.startswith(("nvidia-", "cuda-", "triton"))} == set()
