"""One way in for word vectors, wherever they are."""

import os
from pathlib import Path
from typing import Any

from embedgrid.runtime.downloads import is_url
from embedgrid.runtime.errors import InputError
from embedgrid.vectors.published import PUBLISHED, PublishedFile
from embedgrid.vectors.store import open_vector_file
from embedgrid.vectors.subwords import Subwords
from embedgrid.vectors.table import MATRIX_FILE, WordVectors


def load_vectors(source: Any, *, member: str | None = None) -> WordVectors:
    """Vectors from a file, a saved folder, a URL, a name such as "glove_6b", or gensim's KeyedVectors.

    `member` names the file to read from a zip archive that holds several.
    """
    if isinstance(source, WordVectors):
        return source
    if hasattr(source, "index_to_key"):
        return _from_keyed_vectors(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A {type(source).__name__} holds no vectors: give a path, a URL, a name or KeyedVectors.")
    if isinstance(source, str) and (is_url(source) or source in PUBLISHED):
        published = PUBLISHED.get(source) or PublishedFile(source)
        return open_vector_file(published.fetch("the argument of load_vectors"), member)
    path = Path(source).expanduser()
    if not path.exists():
        raise InputError(f"There is no vector file {path}: give a path, a URL, or one of {', '.join(PUBLISHED)}.")
    return WordVectors.load(path) if (path / MATRIX_FILE).exists() else open_vector_file(path, member)


def _from_keyed_vectors(keyed: Any) -> WordVectors:
    # gensim leaves a None key at the end for each duplicate that it skipped.
    words = [str(key) for key in keyed.index_to_key if key is not None]
    has_subwords = getattr(keyed, "bucket", 0) and keyed.max_n
    subwords = Subwords(keyed.vectors_ngrams, keyed.min_n, keyed.max_n) if has_subwords else None
    return WordVectors(words, keyed.vectors[: len(words)], subwords)
