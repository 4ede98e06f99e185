import json
import os
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest
import yaml
from studies import environment
from sweeps import GRID, last_sweep, logged, outcomes, states, sweep

pytestmark = pytest.mark.slow

JOBLIB = ("hydra/launcher=joblib", "hydra.launcher.n_jobs=2")


def test_joblib_does_shared_work_once_and_equals_the_serial_sweep(study, serial):
    output = sweep(study, *GRID, *JOBLIB, env={"OMP_NUM_THREADS": "6"})

    assert outcomes(study) == serial
    assert output.count("Data check:") == 1
    assert len(list(study.glob(".embedgrid/cache/tokenise/*/checksums.json"))) == 1
    assert {json.loads(path.read_bytes())["threads"] for path in last_sweep(study).glob(".jobs/*.json")} == {3}
    assert logged(study) == [(name, "FINISHED") for name in sorted(serial)]


def test_jobs_that_the_launcher_drops_are_launched_again(study, serial):
    command = ["embedgrid", "run", "-m", *GRID, *JOBLIB]
    process = subprocess.Popen(command, cwd=study, env=environment(), start_new_session=True)
    try:
        while not (busy := [child for child in psutil.Process(process.pid).children() if child.children()]):
            assert process.poll() is None
            time.sleep(0.05)
        busy[0].kill()  # joblib gives up all its jobs when one of its processes dies.
        assert process.wait(timeout=150) == 0
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    assert outcomes(study) == serial


def test_submitit_equals_the_serial_sweep(study, serial):
    pytest.importorskip("submitit")
    sweep(study, "features=tfidf", GRID[1], "hydra/launcher=submitit_local")
    assert outcomes(study) == {name: outcome for name, outcome in serial.items() if name.startswith("tfidf")}


def test_optuna_finds_the_best_trial_that_finished(study):
    pytest.importorskip("optuna")
    space = ("+experiment=xgboost_search", "features=counts", "hydra.sweeper.n_trials=4")
    output = sweep(study, *space, "model.max_depth=choice(-1,3)", fails=True)

    assert {state for state, _, _ in states(output)} == {"done", "failed"}
    results = [json.loads(path.read_bytes()) for path in last_sweep(study).glob("*/result.json")]
    scores = sorted(result["cv_macro_f1"] for result in results)
    best = yaml.safe_load((last_sweep(study) / "optimization_results.yaml").read_bytes())
    assert best["best_value"] == scores[-1] > scores[0]
    assert len({name for name, _ in logged(study)}) == len(results)


def test_optuna_maximises_without_the_preset_and_survives_having_no_result(study):
    pytest.importorskip("optuna")
    space = ("hydra/sweeper=optuna", "hydra.sweeper.n_trials=2", "model=svm", "model.C=interval(-2.0,-1.0)")
    output = sweep(study, *space, fails=True)
    assert "['maximize']" in output
    assert [state for state, _, _ in states(output)] == ["failed"] * 2
    assert "Traceback" not in output
