import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import psutil
import pytest
from filelock import FileLock
from omegaconf import OmegaConf
from studies import environment, make_study, run, tickets, write_table
from sweeps import last_sweep, logged, outcomes, states, sweep

from embedgrid.pipeline import cache_command
from embedgrid.pipeline.sweeps import launchers
from embedgrid.pipeline.sweeps.job_names import candidate_name, settings_in
from embedgrid.pipeline.sweeps.worker import in_worker, stop_worker
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import build_once, is_whole


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        (["model=svm", "hydra/launcher=joblib", "device=cpu"], "svm"),
        (["features=tfidf", "model.C=3", "seed=1"], "tfidf+svm C=3 seed=1"),
        (["+experiment=small"], "svm experiment=small"),
        (["dataset.path='/a/long/way/down/may 1.csv'"], "svm dataset.path=may 1.csv"),
        (["dataset.url='https://example.org/a.csv?key=secret'"], "svm dataset.url=a.csv"),
        (["dataset.url='https://me:secret@example.org#secret'"], "svm dataset.url=example.org"),
        ([f"model.setting_{number}=0.123456789" for number in range(4)], "svm"),
    ],
)
def test_names(overrides, expected):
    choices = {"embedding": None, "weighting": None, "features": "tfidf", "model": "svm"}
    settings = settings_in(overrides)
    assert candidate_name(choices, settings, settings) == expected


@pytest.mark.parametrize(
    ("launcher", "n_jobs", "jobs", "expected"),
    [
        ("basic", None, 9, 8),
        ("joblib", 2, 9, 4),
        ("joblib", -1, 9, 1),
        ("joblib", -1, 2, 4),
        ("joblib", 99, 99, 1),
        ("submitit_local", None, 4, 2),
        ("ray", None, 4, None),
    ],
)
def test_jobs_that_run_together_split_the_cores(monkeypatch, launcher, n_jobs, jobs, expected):
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    hydra = OmegaConf.create({"runtime": {"choices": {"hydra/launcher": launcher}}, "launcher": {"n_jobs": n_jobs}})
    assert launchers.threads_per_job(hydra, jobs) == expected


def test_every_library_in_a_worker_keeps_to_its_share(tmp_path):
    pools = """[
        __import__("polars").thread_pool_size(),
        __import__("pyarrow").cpu_count(),
        __import__("numpy") and max(pool["num_threads"] for pool in __import__("threadpoolctl").threadpool_info()),
        __import__("embedgrid.runtime.threads").runtime.threads.thread_count(),
    ]"""
    try:
        assert in_worker(partial(eval, pools), tmp_path, 1, None) == [1, 1, 1, 1]
    finally:
        stop_worker()


def test_a_worker_is_kept_until_it_dies_or_the_library_changes(tmp_path):
    def call(work, library=None):
        return in_worker(work, tmp_path, 1, library)

    try:
        first = call(os.getpid)
        assert call(os.getpid) == first
        with pytest.raises(InputError, match="killed"):
            call(partial(os.kill, first, signal.SIGKILL))
        assert len({first, call(os.getpid), call(os.getpid, "torch")}) == 3
    finally:
        stop_worker()


def test_a_missing_extra_names_its_install_command(tmp_path):
    without_plugins = "import hydra_plugins; hydra_plugins.__path__ = []; from embedgrid.cli import main; main()"
    output = run(tmp_path, sys.executable, "-c", without_plugins, "run", "-m", "hydra/launcher=ray", fails=True)
    assert output == "embedgrid: hydra/launcher/ray needs an extra: in the checkout, pip install '.[ray]'\n"


def test_help_lists_the_choices_without_loading_hydra(tmp_path):
    output = run(
        tmp_path, sys.executable, "-X", "importtime", "-c", "from embedgrid.cli import main; main()", "run", "-h"
    )
    assert "naive_bayes" in output
    assert "xgboost_search" in output
    assert "omegaconf" not in output
    assert not any(tmp_path.iterdir())


@pytest.fixture
def caches(tmp_path, monkeypatch):
    """An entry in the study's cache, a converted vector file and a download."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EMBEDGRID_CACHE", str(tmp_path / "user"))
    names = (".embedgrid/cache/train/abc", "user/vectors/def", "user/downloads/glove.zip-123")
    return [build_once(tmp_path / name, lambda out: (out / "data").write_bytes(bytes(10**6))) for name in names]


@pytest.mark.parametrize(
    ("flags", "kept"),
    [([], [False, True, True]), (["--user"], [False, False, True]), (["--downloads"], [False, True, False])],
)
def test_prune_reaches_only_as_far_as_asked(caches, tmp_path, flags, kept):
    assert run(tmp_path, "embedgrid", "cache").count("1.0 MB") == 3
    assert f"{kept.count(False)}.0 MB" in run(tmp_path, "embedgrid", "cache", "prune", *flags)
    assert [entry.exists() for entry in caches] == kept


def test_prune_takes_leftovers_and_spares_a_users_files(caches, tmp_path):
    downloads = caches[2].parent
    leftovers = [downloads / "glove.zip-123.part", downloads / ".glove.zip-123.77.partial"]
    own = [downloads / "thesis.pdf", downloads / "film.part", tmp_path / "user/photos/a.jpg", tmp_path / "mine/a.txt"]
    for path in leftovers + own:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(b"x")
    shutil.rmtree(caches[1])
    caches[1].symlink_to(tmp_path / "mine")

    cache_command.prune(user=True, downloads=True)

    assert all(path.exists() for path in own)
    assert not any(path.exists() for path in leftovers + caches)


def test_prune_leaves_what_is_in_use(caches):
    with cache_command.using_cache(), pytest.raises(InputError, match="is using"):
        cache_command.prune(user=True, downloads=True)
    with FileLock(caches[1].with_name(".def.lock")):
        cache_command.prune(user=True, downloads=False)
    assert [entry.exists() for entry in caches] == [False, True, True]


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["model=svm,nbsvm", "cv.folds=1"], "cv.folds is 1"),
        (["model=naive_bayes", "features=embedding", "weighting=mean,sif"], "signed features"),
        (["model=svm,nbsvm", "embedding=null,glove"], "embedding=null"),
    ],
)
def test_a_sweep_with_no_sound_job_is_refused_before_any_work(study, overrides, message):
    [line] = sweep(study, *overrides, fails=True).splitlines()
    assert message in line
    assert not (study / ".embedgrid/cache").exists()


@pytest.mark.slow
def test_failed_and_senseless_jobs_lose_no_others(study):
    output = sweep(study, "model=naive_bayes", "features=counts,embedding", "cv.folds=999,3", fails=True)

    failed, done, *skipped = states(output)
    assert failed[0] == "failed" and "lower cv.folds" in failed[2]
    assert done == ("done", "counts+naive_bayes cv.folds=3", "")
    assert [state for state, _, reason in skipped if "signed features" in reason] == ["skipped"] * 2
    assert "Traceback" not in output
    assert logged(study) == [(done[1], "FINISHED")]
    assert is_whole(last_sweep(study) / "1")


@pytest.mark.slow
def test_outside_a_study_swept_paths_get_unique_names_and_are_logged_later(tmp_path):
    for seed, month in enumerate(("may", "june")):
        (tmp_path / month).mkdir()
        write_table(tmp_path / month / "tickets.csv", *tickets(seed=seed))
    table = ("dataset=table", "model=naive_bayes")
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        down = {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{reserved.getsockname()[1]}"}
        output = sweep(tmp_path, *table, "dataset.path=may/tickets.csv,june/tickets.csv", env=down)
    names = [f"naive_bayes dataset.path=tickets.csv #{number}" for number in range(2)]
    assert [name for _, name, _ in states(output)] == names
    assert "Not logged" in output

    output = run(tmp_path, "embedgrid", "run", *table, "dataset.path=may/tickets.csv", "model.alpha=2")
    assert logged(tmp_path) == [(name, "FINISHED") for name in sorted([*names, "naive_bayes alpha=2"])]
    assert json.loads(Path(output.split("Result: ")[1].strip()).read_bytes())["config"]["model"]["alpha"] == 2


@contextmanager
def sweep_stuck_in_second_job(study, *overrides):
    """The second job would take hours. Yields the sweep's process and the one that does that job's work."""
    command = ["embedgrid", "run", "-m", "features=counts", "model=xgboost", "model.n_estimators=2,99999999,3"]
    process = subprocess.Popen(
        [*command, *overrides],
        cwd=study,
        env=environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        start_new_session=True,
    )
    try:
        while not all(any(study.glob(path)) for path in ("multirun/*/*/0/result.json", ".*/cache/train/.*.partial")):
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.1)
        yield process, max(psutil.Process(process.pid).children(), key=lambda child: child.cpu_times().user)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.mark.slow
def test_a_killed_job_loses_no_other(study):
    with sweep_stuck_in_second_job(study) as (process, worker):
        worker.kill()
        output = process.communicate(timeout=90)[0]
    assert [state for state, _, _ in states(output)] == ["done", "failed", "done"]
    assert "killed" in states(output)[1][2]
    assert process.returncode == 1
    assert len(logged(study)) == 2


@pytest.mark.slow
def test_ctrl_c_shows_the_states_and_the_next_sweep_resumes(study):
    with sweep_stuck_in_second_job(study) as (process, worker):
        os.killpg(process.pid, signal.SIGINT)
        output = process.communicate(timeout=90)[0]
        assert not worker.is_running()
    assert [state for state, _, _ in states(output)] == ["done", "stopped", "stopped"]
    assert process.returncode == 130
    assert "Traceback" not in output
    before = outcomes(study)

    output = sweep(study, "features=counts", "model=xgboost", "model.n_estimators=2,3")
    assert ["finished already" in remark for _, _, remark in states(output)] == [True, False]
    assert before.items() < outcomes(study).items()
    assert logged(study) == [(name, "FINISHED") for name in sorted(outcomes(study))]


@pytest.mark.slow
def test_no_work_outlives_a_killed_sweep(study):
    with sweep_stuck_in_second_job(study) as (process, worker):
        process.kill()
        process.communicate(timeout=60)  # Returns when the worker, too, has let go of the output.
    assert not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE
