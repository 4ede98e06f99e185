"""The check of DVC's cache, on a cache laid out by hand. test_recovery.py uses DVC's own."""

import hashlib
from pathlib import Path

import pytest

from embedgrid.pipeline.dvc import repair
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import sealed_folder


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def store(content, suffix="", cache=".dvc/cache"):
    md5 = hashlib.md5(content).hexdigest()
    path = Path(cache, "files/md5", md5[:2], md5[2:] + suffix)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def test_only_damaged_files_are_discarded():
    good, listing, early, late = store(b"good"), store(b"[]", ".dir"), store(b"early"), store(b"late")
    entries = [Path(".dvc/cache/runs/ab/abcd", name) for name in ("01", "02")]
    entries[0].parent.mkdir(parents=True)
    for entry in entries:
        entry.write_bytes(b"cmd: x\nouts: []\n")
    early.write_bytes(b"ear")
    repair.heal_cache()
    late.write_bytes(b"lame")
    entries[0].touch()
    entries[1].write_bytes(b"cmd: x\n")
    repair.heal_cache()
    assert [path for path in (good, listing, early, late, *entries) if path.exists()] == [good, listing, entries[0]]


def test_an_untouched_object_is_not_read_through_again():
    path = store(bytes(20_000_000))
    counters = Path("/proc/self/io")
    if not counters.exists():
        pytest.skip("the system does not count a process's reads")

    def bytes_read_by_healing():
        before = int(counters.read_bytes().split()[1])
        repair.heal_cache()
        return int(counters.read_bytes().split()[1]) - before

    assert bytes_read_by_healing() >= 20_000_000
    assert bytes_read_by_healing() < 1_000_000
    next(Path(".dvc/cache").glob("*.json")).write_bytes(b'{"files')
    assert bytes_read_by_healing() >= 20_000_000
    assert path.exists()


def test_a_cache_in_another_place_is_found():
    Path(".dvc").mkdir()
    Path(".dvc/config.local").write_text("""[cache]\n    dir = "../a, 5%"\n['remote "x"']\n    url = y\n""", "utf-8")
    path = store(b"whole", cache="a, 5%")
    path.write_bytes(b"who")
    repair.heal_cache()
    assert not path.exists()


def test_an_input_found_damaged_is_discarded():
    for name in ("good", "bad"):
        with sealed_folder(Path(name)) as draft:
            (draft / "file").write_bytes(b"whole")
    Path("bad/file").write_bytes(b"whale")
    with pytest.raises(InputError, match="bad is missing or damaged"):
        repair.require_whole(Path("good"), Path("bad"))
    assert Path("good/file").exists() and not Path("bad").exists()
