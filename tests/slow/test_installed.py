"""The package as users get it: installed outside the checkout, in a path with spaces, and not activated."""

import os
import sys
import sysconfig
import venv

import pytest
from studies import edit_yaml, run, scores, tickets, write_table

from embedgrid.study.templates import TEMPLATE

pytestmark = pytest.mark.slow


def install(source, folder):
    """A new environment that has its own embedgrid, and borrows only the dependencies from this one."""
    venv.create(folder, symlinks=True)
    (site,) = folder.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    run(folder, folder / "bin/python", "-m", "pip", "install", "--no-deps", "--ignore-installed", source)
    assert (site / "embedgrid/py.typed").is_file()
    assert (site / "hydra_plugins/embedgrid_launcher.py").is_file()
    assert str(site) in run(folder, folder / "bin/python", "-c", "import embedgrid; print(embedgrid.__file__)")
    return folder / "bin/embedgrid"


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_every_way_in_works(kind, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    home = tmp_path / "my work"
    home.mkdir()
    if kind == "wheel":
        run(home, sys.executable, "-m", "pip", "wheel", "--no-deps", TEMPLATE)
    elif not (TEMPLATE / ".git").exists():
        pytest.skip("this is a source archive")
    embedgrid = install(next(home.glob("*.whl"), f"git+{TEMPLATE.as_uri()}"), home / "the env")
    inactive, active = {"PATH": os.defpath}, {"PATH": f"{embedgrid.parent}{os.pathsep}{os.defpath}"}

    write_table(home / "my tickets.csv", *tickets())
    run(home, embedgrid, "compare", "my tickets.csv", "--out", "a study", env=inactive)
    labelled = run(home, embedgrid, "predict", "a study/models/my_tickets", input="text\nrefund tax\n", env=inactive)
    assert "refund tax,billing" in labelled
    run(home / "a study", embedgrid, "run", "-m", "model=svm,nbsvm", "hydra.sweep.dir=sweep", env=inactive)
    assert scores(home / "a study/sweep")["nbsvm"] == scores(home / "a study/reports")["nbsvm"]

    run(home, embedgrid, "init", "new study", "--plan", "fast", env=inactive)
    edit_yaml(home / "new study/params.yaml", candidates=["svm"], blend=[])
    run(home / "new study", embedgrid.with_name("python"), "-m", "dvc", "repro", env=active)
    assert scores(home / "new study/reports")["svm"][0] > 0.85
