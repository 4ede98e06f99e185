"""The first read of a vector file. The file is in the operating system's cache for both sides."""

import os
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.sides.task import Outputs, Task
from embedgrid import load_vectors
from embedgrid.vectors.formats.archives import unpacked


def embedgrid(task: Task, path: str, sample: int) -> Outputs:
    with TemporaryDirectory(dir=task.folder) as empty_cache:
        os.environ["EMBEDGRID_CACHE"] = empty_cache
        with task.timed():
            vectors = load_vectors(path)
        return {"words": vectors.words[:sample], "rows": vectors.matrix[:sample].copy()}


def gensim(task: Task, path: str, sample: int, total: int, binary: bool = False) -> Outputs:
    """Read the first `sample` of the file's `total` rows."""
    from gensim.models import KeyedVectors

    rows = min(sample, total)
    source = path if binary else _head(Path(path), rows, task.folder / "head.vec")
    with task.timed(scale=total / rows):
        vectors = KeyedVectors.load_word2vec_format(source, binary=binary, limit=rows)
    return {"words": vectors.index_to_key, "rows": vectors.vectors}


def _head(path: Path, rows: int, target: Path) -> Path:
    """Unpacked and with a header, which is gensim's best case: it parses a file that has no header twice."""
    with path.open("rb") as file, unpacked(file, path, None) as stream:
        lines = list(islice(stream, rows + 1))
    lines = lines[1:] if len(lines[0].split()) == 2 else lines[:rows]
    target.write_bytes(b"%d %d\n" % (rows, len(lines[0].split()) - 1) + b"".join(lines))
    return target
