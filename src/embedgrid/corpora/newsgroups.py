"""20 Newsgroups, split by date, with scikit-learn's stripping of headers, footers and quotes."""

from __future__ import annotations

import tarfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from embedgrid.corpora.settings import as_strings, check_mirror, existing
from embedgrid.runtime.downloads import download
from embedgrid.runtime.errors import InputError

if TYPE_CHECKING:
    from embedgrid.corpora.corpus import Corpus
    from embedgrid.corpora.source_rows import SourceRows

# In the order in which scikit-learn strips them.
_PARTS = ("headers", "footers", "quotes")
_SPLIT_FOLDERS = {"20news-bydate-train": "train", "20news-bydate-test": "test"}
_URL = "https://ndownloader.figshare.com/files/5975967"
_CHECKSUM = "sha256:8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610"

# Split, newsgroup, file name and text.
Post = tuple[str, str, str, str]


@dataclass(frozen=True)
class Newsgroups:
    """`path` is 20news-bydate.tar.gz, or the folder that it was unpacked into."""

    remove: Sequence[str] = _PARTS
    path: str | None = None
    url: str | None = None
    checksum: str | None = _CHECKSUM

    def __post_init__(self) -> None:
        as_strings(self, "path", "url", "checksum")
        check_mirror(self.path, self.url)
        # scikit-learn ignores a misspelt part, and the score would silently rise by ten points.
        if not isinstance(self.remove, Iterable) or any(part not in _PARTS for part in self.remove):
            raise InputError(f"dataset.remove is {self.remove}: give [{','.join(_PARTS)}], some of them, or [].")
        object.__setattr__(self, "remove", tuple(part for part in _PARTS if part in self.remove))

    def local_files(self) -> list[Path]:
        return existing(self.path)

    def fetch(self, seed: int) -> Corpus:
        from embedgrid.corpora.corpus import build_corpus

        return build_corpus(self.read(), seed)

    def read(self) -> SourceRows:
        import polars as pl
        from sklearn.datasets import _twenty_newsgroups as upstream

        from embedgrid.corpora.source_rows import SourceRows

        strippers = (upstream.strip_newsgroup_header, upstream.strip_newsgroup_footer, upstream.strip_newsgroup_quoting)
        # Ordered by file name, so that the folds are the same whichever copy was read.
        posts = sorted(self._posts(), key=lambda post: (post[2], post[1]))
        texts = [post[3] for post in posts]
        for part, strip in zip(_PARTS, strippers, strict=True):
            if part in self.remove:
                texts = list(map(strip, texts))
        if {post[0] for post in posts} != {"train", "test"}:
            raise InputError(f"Found no {' and '.join(_SPLIT_FOLDERS)}: set dataset.path to 20news-bydate.tar.gz.")
        places = [f"{post[1]}/{post[2]}" for post in posts]
        rows = pl.DataFrame({"text": texts, "label": [post[1] for post in posts], "place": places})
        is_test = pl.Series([post[0] == "test" for post in posts])
        how = f"20 Newsgroups, split by date; removed: {', '.join(self.remove) or 'nothing'}"
        return SourceRows(rows.filter(~is_test), rows.filter(is_test), [how], place_name="file")

    def _posts(self) -> list[Post]:
        if self.path is not None:
            return list(_posts_in(self.local_files()[0]))
        if self.url is None and (posts := _posts_in_scikit_learn()):
            return posts
        # scikit-learn's own download has no timeout, mirror or resumption.
        return list(_posts_in(download(self.url or _URL, checksum=self.checksum, local_setting="dataset.path")))


def _posts_in_scikit_learn() -> list[Post]:
    from sklearn.datasets import fetch_20newsgroups

    try:
        splits = {split: fetch_20newsgroups(subset=split, download_if_missing=False) for split in ("train", "test")}
    except OSError:
        return []
    return [
        (split, posts.target_names[target], PurePath(file).name, text)
        for split, posts in splits.items()
        for text, target, file in zip(posts.data, posts.target, posts.filenames, strict=True)
    ]


def _posts_in(path: Path) -> Iterator[Post]:
    for name, content in _files_in(path):
        if len(name.parts) >= 3 and name.parts[-3] in _SPLIT_FOLDERS and not name.name.startswith("."):
            yield _SPLIT_FOLDERS[name.parts[-3]], name.parts[-2], name.name, content.decode("latin-1")


def _files_in(path: Path) -> Iterator[tuple[PurePath, bytes]]:
    if path.is_dir():
        yield from ((file, file.read_bytes()) for file in path.glob("20news-bydate-*/*/*") if file.is_file())
        return
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                if member.isfile() and (file := archive.extractfile(member)):
                    yield PurePath(member.name), file.read()
    except (tarfile.TarError, EOFError, zlib.error):
        raise InputError(f"{path} is cut short or not an archive: set dataset.path to 20news-bydate.tar.gz.") from None
