import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

from embedgrid.runtime.folders import CHECKSUMS, build_once, content_of, is_whole, replacing, sealed_folder

WRITER = """
import platform, sys
from pathlib import Path
from embedgrid.runtime.folders import replacing

if sys.argv[2]:
    platform.node = lambda: sys.argv[2]
with replacing(Path(sys.argv[1])) as draft:
    draft.write_bytes(b"theirs")
    print(flush=True)
    sys.stdin.readline()
"""


@contextmanager
def halfway_writer(target, machine=""):
    command = [sys.executable, "-c", WRITER, target, machine]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline()
        yield writer


def write(target, content):
    with replacing(target) as draft:
        draft.write_bytes(content)


def fill(folder):
    (folder / "inner").mkdir()
    (folder / "inner/numbers").write_bytes(bytes(range(256)))
    (folder / "words").write_bytes(b"some words")


def test_a_live_writer_keeps_its_draft(tmp_path):
    target = tmp_path / "[a].txt"
    with halfway_writer(target) as writer:
        write(target, b"ours")
        assert target.read_bytes() == b"ours"
    assert writer.returncode == 0
    assert target.read_bytes() == b"theirs"
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.parametrize(("machine", "drafts_left"), [("", 0), ("another machine", 1)])
def test_a_killed_writers_draft_is_removed_only_by_its_own_machine(tmp_path, machine, drafts_left):
    write(tmp_path / "first", b"old")
    with halfway_writer(tmp_path / "first", machine) as writer:
        writer.send_signal(signal.SIGKILL)
    assert len(list(tmp_path.glob(".*.partial"))) == 1
    write(tmp_path / "second", b"ours")
    assert len(list(tmp_path.glob(".*.partial"))) == drafts_left
    assert (tmp_path / "first").read_bytes() == b"old"


def test_a_failed_block_leaves_the_old_folder_and_a_good_one_leaves_none_of_it(tmp_path):
    target = build_once(tmp_path / "out", fill)
    before = content_of(target)
    with pytest.raises(KeyboardInterrupt), sealed_folder(target) as draft:
        (draft / "new").touch()
        raise KeyboardInterrupt
    assert is_whole(target) and content_of(target) == before
    with sealed_folder(target) as draft:
        (draft / "new").touch()
    assert {path.name for path in target.iterdir()} == {"new", CHECKSUMS}
    assert not list(tmp_path.glob("*.partial"))


def test_any_damage_is_seen_and_rebuilt_and_a_whole_folder_is_not(tmp_path):
    random = np.random.default_rng(0)
    target = build_once(tmp_path / "out", fill)
    for _ in range(60):
        path = target / random.choice(["inner/numbers", "words", CHECKSUMS])
        content = path.read_bytes()
        place = random.integers(len(content) - 1)
        flipped = content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :]
        path.unlink()
        if (damage := random.integers(3)) < 2:
            path.write_bytes([content[:place], flipped][damage])
        assert not is_whole(target)
        build_once(target, fill)
        assert path.read_bytes() == content
    build_once(target, lambda _: pytest.fail("a whole folder was built again"))
