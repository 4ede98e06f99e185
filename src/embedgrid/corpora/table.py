"""The user's own data: a file of texts and labels, or a folder per class."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from embedgrid.corpora.limits import MAX_TRAINING_FILE_BYTES
from embedgrid.corpora.settings import as_strings, check_mirror, existing
from embedgrid.runtime.downloads import download
from embedgrid.runtime.errors import InputError

if TYPE_CHECKING:
    from embedgrid.corpora.corpus import Corpus

_READ_TWICE_BELOW_BYTES = 20 * 10**6


@dataclass(frozen=True)
class Table:
    """`text`, `label` and `group` name columns. With no `test` file, a fifth of the rows is held out."""

    path: str | None = None
    text: str | None = None
    label: str | None = None
    group: str | None = None
    test: str | None = None
    encoding: str | None = None
    url: str | None = None

    def __post_init__(self) -> None:
        as_strings(self, "path", "text", "label", "group", "test", "encoding", "url")
        check_mirror(self.path, self.url)
        if self.path is None and self.url is None:
            raise InputError("dataset=table needs data: set dataset.path to a file or a folder.")

    def local_files(self) -> list[Path]:
        paths = existing(self.path, self.test)
        for path in paths:
            if not path.is_file() and not path.is_dir():
                raise InputError(f"{path} is a pipe or a device, and a study reads its data again: save it as a file.")
            if path.stat().st_size > MAX_TRAINING_FILE_BYTES:
                raise InputError(f"{path} is over the limit of {MAX_TRAINING_FILE_BYTES // 10**9} GB: use a sample.")
        return paths

    def resolved(self) -> Table:
        """The same table with its columns named. Small files are checked whole, and large ones by their start."""
        from embedgrid.corpora.labelled_rows import Columns, read_labelled

        train, test = self._paths()
        wanted = Columns(self.text, self.label, self.group)
        _, found, _ = read_labelled(train, wanted, self.encoding, enough_bytes=0)
        if all(path.is_dir() or path.stat().st_size < _READ_TWICE_BELOW_BYTES for path in (train, test or train)):
            self.fetch(seed=0)
        elif test:
            read_labelled(test, found, self.encoding, is_test=True, enough_bytes=0)
        return replace(self, text=found.text, label=found.label, group=found.group)

    def has_text_of(self, size: int) -> bool:
        """Whether the texts come to `size` bytes, which the file's size does not tell. A test file does not count."""
        from embedgrid.corpora.labelled_rows import Columns, bytes_of_text, read_labelled

        columns = Columns(self.text, self.label, self.group)
        return bytes_of_text(read_labelled(self._paths()[0], columns, self.encoding, enough_bytes=size)[0]) >= size

    def fetch(self, seed: int) -> Corpus:
        from embedgrid.corpora.corpus import build_corpus
        from embedgrid.corpora.labelled_rows import Columns, read_labelled
        from embedgrid.corpora.source_rows import SourceRows

        train_path, test_path = self._paths()
        train, found, how = read_labelled(train_path, Columns(self.text, self.label, self.group), self.encoding)
        if test_path is None:
            return build_corpus(SourceRows(train, None, [how]), seed)
        test, _, how_test = read_labelled(test_path, found, self.encoding, is_test=True)
        return build_corpus(SourceRows(train, test, [how, f"Test rows: {how_test}"]), seed)

    def _paths(self) -> tuple[Path, Path | None]:
        paths = self.local_files()
        if self.url is not None:
            paths.insert(0, download(self.url, local_setting="dataset.path"))
        return paths[0], paths[1] if self.test is not None else None
