"""Machines that CI does not have, stood in for by what they would answer."""

import os
import stat
import sys

import numpy as np
import pytest
from families import training_of
from studies import run

from embedgrid import InputError
from embedgrid.models.cbow import Cbow
from embedgrid.models.xgboost import XGBoost
from embedgrid.runtime import devices, folders


def test_with_no_gpu_no_library_is_imported_to_pick_the_device(tmp_path):
    program = """
import subprocess, sys
from embedgrid.models.cbow import Cbow
from embedgrid.models.xgboost import XGBoost
del subprocess.run
print(Cbow().pick_device("auto"), XGBoost().pick_device("auto"), {"torch", "xgboost"} & set(sys.modules))
"""
    assert run(tmp_path, sys.executable, "-c", program, env={"CUDA_VISIBLE_DEVICES": ""}) == "cpu cpu set()\n"


@pytest.mark.parametrize("trial", ["raise RuntimeError('no kernel image')", "import os; os._exit(134)"])
def test_a_card_that_fails_its_trial_is_not_used(trial, monkeypatch):
    monkeypatch.setattr(devices, "has_gpu_driver", lambda: True)
    assert devices.tried_device("auto", "torch", trial) == "cpu"
    with pytest.raises(InputError, match="use device=cpu"):
        devices.tried_device("cuda", "torch", trial)
    assert [devices.tried_device(wanted, "torch", "pass") for wanted in devices.DEVICES] == ["cuda", "cpu", "cuda"]


@pytest.mark.slow
@pytest.mark.parametrize("model", [Cbow, XGBoost])
def test_a_driver_with_no_card_gives_the_cpu(model, monkeypatch):
    monkeypatch.setattr(devices, "has_gpu_driver", lambda: True)
    monkeypatch.setattr(devices, "_succeeds", devices._succeeds.__wrapped__)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert model().pick_device("auto") == "cpu"


def test_xgboost_without_openmp_names_the_fix(tmp_path, monkeypatch):
    (tmp_path / "xgboost.py").write_text("raise ValueError('XGBoost Library (libxgboost.dylib) could not be loaded')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "xgboost", raising=False)
    with pytest.raises(InputError, match="brew install libomp"):
        XGBoost().fit(np.eye(2), training_of(np.arange(2)))


def test_cbow_without_torch_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match="torch, which is missing"):
        Cbow().fit(np.eye(2), training_of(np.arange(2)))


def test_read_only_files_are_replaced_and_removed_as_on_windows(tmp_path, monkeypatch):
    def as_on_windows(operation):
        def refusing(*paths, **options):
            if os.access(paths[-1], os.F_OK, **options) and not os.lstat(paths[-1], **options).st_mode & stat.S_IWRITE:
                raise PermissionError(paths[-1])
            operation(*paths, **options)

        return refusing

    files = [tmp_path / name for name in ("replaced", "removed", "folder/inner/removed")]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o444)
    monkeypatch.setattr(folders, "_IS_WINDOWS", True)
    for name in ("unlink", "replace"):
        monkeypatch.setattr(os, name, as_on_windows(getattr(os, name)))

    with folders.replacing(files[0]) as draft:
        draft.write_text("new")
    folders.remove(files[1])
    folders.remove(tmp_path / "folder")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]
