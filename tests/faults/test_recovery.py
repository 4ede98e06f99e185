"""Mistreat a real study, run it once more, and require all that an undisturbed run gave."""

import csv
import os
import random
import re
import resource
import shutil
import signal
import socket
import sqlite3
import subprocess
import sysconfig
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from studies import edit_yaml, environment, make_study, run, scores, tickets, write_table

from embedgrid import load_model
from embedgrid.pipeline.dvc.repair import discard_torn_files
from embedgrid.runtime.folders import is_whole

pytestmark = pytest.mark.slow

SEED = int(os.environ.get("EMBEDGRID_FAULT_SEED", 0))
SIGNALS = (signal.SIGKILL, signal.SIGINT)
STAGE_LINE = re.compile(r"(?:Running stage|Stage) '([^']+)'")
SWEEP = ("embedgrid", "run", "-m", "dataset=tickets", "model=naive_bayes,svm")
TEXTS = tickets(20, seed=1)[0]


@dataclass
class Reference:
    study: Path
    seconds: dict[str, float]  # by stage, in the order they ran


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """An undisturbed study with every kind of stage."""
    folder = tmp_path_factory.mktemp("reference")
    study = make_study(folder, blend=("naive_bayes", "svm"), embeddings=["word2vec_local"])
    edit_yaml(study / "conf/embedding/word2vec_local.yaml", dim=8, window=2)
    with started(study, "dvc", "repro") as process:
        starts = {found[1]: time.monotonic() for line in process.stdout if (found := STAGE_LINE.match(line))}
        assert process.wait() == 0
    ends = [*list(starts.values())[1:], time.monotonic()]
    return Reference(study, {stage: end - start for (stage, start), end in zip(starts.items(), ends, strict=True)})


@pytest.fixture
def study(reference, tmp_path):
    return copy(reference, tmp_path / "study")


def copy(reference, target):
    run(None, "cp", "-a", reference.study, target)  # Unlike shutil, it keeps the hard links into DVC's cache.
    return target


@contextmanager
def started(study, *command):
    """In a process group of its own, which gets signals as a terminal's job would."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8", "start_new_session": True}
    with subprocess.Popen(command, cwd=study, env=environment(PYTHONUNBUFFERED="1"), **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def interrupt(study, command, cue, delay, stop):
    """A run that ends before its signal comes is started again, with less delay."""
    assert any(signal_after(study, command, cue, delay / 2**attempt, stop) for attempt in range(7))


def signal_after(study, command, cue, delay, stop):
    """Send `stop` `delay` seconds after the output matches `cue`. Returns whether that ended the run."""
    with started(study, *command) as process:
        output = ""
        while not re.search(cue, output):
            output += (line := process.stdout.readline())
            assert line, output
        time.sleep(delay)
        os.killpg(process.pid, stop)
        output += process.communicate(timeout=120)[0]
        print(f"--- {stop.name} {delay:.2f} s after {cue}: exit {process.returncode}", *output.splitlines()[-2:])
        return process.returncode != 0


def repro(study, **options):
    """Returns the stages that ran, without those that always do."""
    output = run(study, "dvc", "repro", **options)
    return [stage for stage in re.findall(r"Running stage '([^']+)'", output) if stage not in ("configure", "publish")]


def forget(study, *stages):
    """Make these stages run again."""
    shutil.rmtree(study / ".dvc/cache/runs")
    lock = yaml.safe_load((study / "dvc.lock").read_bytes())
    edit_yaml(study / "dvc.lock", stages={name: entry for name, entry in lock["stages"].items() if name not in stages})


def probabilities(folder):
    return load_model(folder).predict_proba(TEXTS).tolist()


def mlflow_runs(study):
    with closing(sqlite3.connect(study / "mlflow.db")) as database:
        return sorted(database.execute("SELECT name, status, artifact_uri FROM runs WHERE lifecycle_stage = 'active'"))


def assert_recovered(study, reference):
    expected = scores(reference.study / "reports")
    assert scores(study / "reports") == expected
    assert probabilities(study / "models/tickets") == probabilities(reference.study / "models/tickets")
    assert (study / "models/tickets/MLmodel").read_bytes() == (reference.study / "models/tickets/MLmodel").read_bytes()
    assert (study / "reports/report.html").read_bytes().rstrip().endswith(b"</html>")
    folders = [path.parent for path in (study / "data").rglob("checksums.json")]
    assert len(folders) == len(list((reference.study / "data").rglob("checksums.json"))) and all(map(is_whole, folders))
    assert not [path for name in ("data", "models", "reports") for path in (study / name).rglob("*.partial")]
    runs = mlflow_runs(study)
    assert [(name, status) for name, status, _ in runs] == [(name, "FINISHED") for name in sorted(expected)]
    for *_, address in runs:
        files = Path(unquote(urlsplit(address).path))
        assert files.is_relative_to(study) and (files / "result.json").is_file()


def damage(path, how):
    """In place, so that it reaches every hard link, and leaving the file's mode and modification time as they were."""
    status, content = path.stat(), path.read_bytes()
    middle = len(content) // 2
    path.chmod(0o644)
    path.write_bytes(content[:middle] + (b"" if how == "cut" else bytes([content[middle] ^ 1]) + content[middle + 1 :]))
    path.chmod(status.st_mode)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def cache_object(study, md5):
    return study / ".dvc/cache/files/md5" / md5[:2] / md5[2:]


def output_of(study, stage):
    """The cache's listing of a stage's output folder, and the objects of its files by name."""
    listing = cache_object(study, yaml.safe_load((study / "dvc.lock").read_bytes())["stages"][stage]["outs"][0]["md5"])
    return listing, {file["relpath"]: cache_object(study, file["md5"]) for file in yaml.safe_load(listing.read_bytes())}


def test_signals_in_every_stage_and_between_stages(study, reference):
    chance = random.Random(SEED)
    forget(study, *reference.seconds)
    (study / "mlflow.db").unlink()
    # An earlier model, which the run will replace.
    run(study, "embedgrid", "save", "word2vec_local+sif+xgboost", "models/tickets")
    models = [probabilities(study / "models/tickets"), probabilities(reference.study / "models/tickets")]
    assert models[0] != models[1]
    shutil.rmtree(study / "data/results")
    kinds = {stage.partition("@")[0]: stage for stage in reference.seconds}
    for stage in kinds.values():
        for stop in SIGNALS:
            delay = chance.uniform(0, 0.8 * reference.seconds[stage])
            interrupt(study, ("dvc", "repro"), re.escape(f"'{stage}'"), delay, stop)
            assert probabilities(study / "models/tickets") in models
            discard_torn_files(study)  # See test_a_torn_lock_file_stops_dvc_until_it_is_discarded.
        if stage.startswith(("split", "blend")):
            cue = rf"(?s)'{re.escape(stage)}'.*(Updating lock file|skipping)"
            interrupt(study, ("dvc", "repro"), cue, chance.uniform(0, 0.05), chance.choice(SIGNALS))
            discard_torn_files(study)
    assert len(kinds) == 13
    repro(study)
    assert_recovered(study, reference)


def test_a_torn_lock_file_stops_dvc_until_it_is_discarded(study, reference):
    whole = (study / "dvc.lock").read_bytes()
    discard_torn_files(study)
    assert (study / "dvc.lock").read_bytes() == whole
    (study / "dvc.lock").write_bytes(whole[: whole.rindex(b"path:") + 2])
    (study / ".dvc/tmp/rwlock").write_bytes(b"")
    assert "dvc.lock" in run(study, "dvc", "repro", fails=True)
    run(study, "embedgrid", "stage", "repair")
    assert repro(study) == []
    assert_recovered(study, reference)


def test_signals_in_a_sweep_and_damage_to_its_cache(study, reference):
    chance = random.Random(SEED)
    expected = {name: scores(reference.study / "reports")[name] for name in ("naive_bayes", "svm")}
    seconds = sum(value for stage, value in reference.seconds.items() if stage.startswith(("fetch", "train@")))
    for cue, longest in [("Launching", seconds / 2), ("ranked by", 1.0)]:  # In the jobs, then in MLflow.
        (study / "mlflow.db").unlink(missing_ok=True)
        for stop in SIGNALS:
            interrupt(study, SWEEP, cue, chance.uniform(0, longest), stop)

    def assert_sweep_recovers():
        report = re.search(r"Report: (.*)", run(study, *SWEEP))[1]
        assert scores((study / report).parent) == expected
        assert [(name, status) for name, status, _ in mlflow_runs(study)] == [(name, "FINISHED") for name in expected]

    assert_sweep_recovers()
    entries = list(study.glob(".embedgrid/cache/*/[0-9a-f]*"))
    assert len(entries) >= 7
    for entry in entries:
        files = sorted(path for path in entry.rglob("*") if path.is_file())
        damage(chance.choice(files), chance.choice(["cut", "flip"]))
    assert_sweep_recovers()


def test_damaged_outputs_objects_reports_and_models(study, reference):
    assert repro(study) == []
    (study / "data/tokens/tickets/ids.npy").unlink()
    (study / "data/tokens/tickets/ids.npy").write_bytes(b"")
    damage(study / "data/corpora/tickets/train.parquet", "cut")
    damage(output_of(study, "split@tickets")[0], "cut")
    damage(output_of(study, "featurise@tickets")[1]["data.npy"], "flip")
    shutil.rmtree(study / "data/features")
    damage(output_of(study, "configure")[1]["cv.json"], "flip")
    damage(output_of(study, "configure")[0], "cut")
    damage(study / "reports/report.html", "cut")
    damage(study / "reports/leaderboard.csv", "flip")
    for path in (study / "models/tickets").iterdir():
        damage(path, "flip" if path.suffix == ".safetensors" else "cut")
    assert "damaged" in run(study, "embedgrid", "predict", "models/tickets", input="help\n", fails=True)
    assert not [stage for stage in repro(study) if stage.startswith(("train", "vectors", "blend"))]
    assert_recovered(study, reference)


def test_damage_to_what_only_the_run_cache_refers_to(study, reference):
    _, objects = output_of(study, "split@tickets")
    plan = yaml.safe_load((study / "params.yaml").read_bytes())
    edit_yaml(study / "params.yaml", cv=plan["cv"] | {"folds": 4})
    run(study, "dvc", "repro", "split@tickets")
    assert objects["folds.npy"] not in output_of(study, "split@tickets")[1].values()
    damage(objects["folds.npy"], "flip")
    (entry,) = [path for path in study.glob(".dvc/cache/runs/*/*/*") if b"stage featurise" in path.read_bytes()]
    entry.write_bytes(entry.read_bytes().partition(b"outs:")[0])
    edit_yaml(study / "params.yaml", cv=plan["cv"])
    (study / "dvc.lock").unlink()
    assert repro(study) == ["split@tickets", "featurise@tickets"]
    assert_recovered(study, reference)


def test_damage_that_dvc_cannot_see_stops_one_run_and_is_mended_by_the_next(study, reference):
    folder = study / "data/models/tickets"
    # As a copy, the file shares nothing with the cache, whose check would see the damage.
    shutil.copytree(folder.rename(study / "linked"), folder)
    repro(study)
    damage(next(folder.glob("model/*.safetensors")), "flip")
    assert "is missing or damaged" in run(study, "dvc", "repro", fails=True)
    assert probabilities(study / "models/tickets") == probabilities(reference.study / "models/tickets")
    assert repro(study) == []
    assert_recovered(study, reference)


@pytest.fixture
def small_disk(tmp_path):
    """A folder, and whether it is a disk of its own."""
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", disk]
    is_mounted = bool(shutil.which("mount")) and subprocess.run(mount, capture_output=True).returncode == 0
    yield disk, is_mounted
    if is_mounted:
        subprocess.run(["umount", disk], check=True)


def test_a_full_disk(small_disk, reference):
    disk, is_mounted = small_disk
    study = copy(reference, disk / "study")
    forget(study, "report")
    (study / "mlflow.db").unlink()
    # It fills up in the first stage, in the report, and in MLflow, whose failure is no reason to fail the run.
    for room, fails in [(8_000, True), (30_000, True), (600_000, False)] if is_mounted else [(30_000, True)]:
        shutil.rmtree(study / "reports", ignore_errors=True)
        if is_mounted:
            with pytest.raises(OSError, match="No space left"):
                (disk / "filler").write_bytes(bytes(24 << 20))
            os.truncate(disk / "filler", (disk / "filler").stat().st_size - room)
            assert "no space left" in run(study, "dvc", "repro", fails=fails).lower()
            (disk / "filler").unlink()
        else:
            limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
            run(study, "dvc", "repro", fails=fails, preexec_fn=limit)
        assert probabilities(study / "models/tickets") == probabilities(reference.study / "models/tickets")
    repro(study)
    assert_recovered(study, reference)


def test_a_server_that_is_down_and_a_deleted_database(study, reference):
    (study / "mlflow.db").unlink()
    shutil.rmtree(study / "models")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # Ours, and not listening.
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert "Not logged to MLflow" in run(study, "dvc", "repro", env={"MLFLOW_TRACKING_URI": address})
    assert probabilities(study / "models/tickets") == probabilities(reference.study / "models/tickets")
    assert repro(study) == []
    assert_recovered(study, reference)


def test_a_moved_study_runs_nothing_again(study, reference):
    repro(study)
    moved = study.rename(study.with_name("a new name, 100% ünlike the old"))
    assert repro(moved) == []
    assert_recovered(moved, reference)


def test_an_archive_on_a_machine_without_git(study, reference):
    shutil.rmtree(study / ".git")
    forget(study, "split@tickets")
    (study / "mlflow.db").unlink()
    without_git = {"PATH": sysconfig.get_path("scripts")}
    run(study, "dvc", "config", "--local", "core.no_scm", "true", env=without_git)
    assert repro(study, env=without_git) == ["split@tickets"]
    assert_recovered(study, reference)


def test_compare_and_predict_in_an_ascii_locale(tmp_path):
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    topics = {"счёт": "оплата возврат карта чек", "配送": "包裹 快递 地址 丢失", "κωδικός": "είσοδος κλειδί σύνδεση"}
    # A study that exists is only updated, so `compare` runs a short plan.
    study = make_study(tmp_path, candidates=["naive_bayes"])
    table = write_table(tmp_path / "tickets.csv", *tickets(150, topics=topics, signal=0.5))
    output = run(tmp_path, "embedgrid", "compare", table, "--out", study, env=ascii_locale)
    assert "Not logged" not in output
    page = (study / "reports/report.html").read_text(encoding="utf-8")
    assert all(label in page for label in topics)
    lines = "".join(f"{words}\n" for words in topics.values())
    printed = run(study, "embedgrid", "predict", "models/tickets", input=lines, env=ascii_locale)
    rows = [row[:2] for row in csv.reader(printed.splitlines()[-len(topics) :])]
    assert rows == [[words, label] for label, words in topics.items()]
