"""The user's own data: a file of texts and labels, or a folder per class."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from embedgrid.corpora.column_settings import ColumnSettings, Names
from embedgrid.corpora.limits import MAX_TRAINING_FILE_BYTES
from embedgrid.corpora.settings import as_strings, check_mirror, existing
from embedgrid.runtime.downloads import download
from embedgrid.runtime.errors import InputError

if TYPE_CHECKING:
    from embedgrid.corpora.corpus import Corpus
    from embedgrid.corpora.formats.names import Expected
    from embedgrid.corpora.source_rows import SourceRows

_CHECKED_BYTES = 20 * 10**6


@dataclass(frozen=True)
class Table:
    """`text`, `label` and `with_columns` name one column or several. With no `test` file, a fifth is held out."""

    path: str | None = None
    text: Names = None
    label: Names = None
    group: str | None = None
    test: str | None = None
    encoding: str | None = None
    url: str | None = None
    header_row: int | None = None  # Counted from 1. With 0, every row is data.
    # True or a separator reads tags. None refuses labels that look joined, and False keeps them as they are.
    multi_label: bool | str | None = None
    with_columns: Names = None
    time: str | None = None
    dates: str | None = None  # The order of day and month, where the dates do not show it.
    decimal: str | None = None  # `point` or `comma`, where the numbers do not show it.

    def __post_init__(self) -> None:
        as_strings(self, "path", "test", "encoding", "url")
        check_mirror(self.path, self.url)
        ColumnSettings.of(self)
        if self.header_row is not None and (type(self.header_row) is not int or self.header_row < 0):
            raise InputError(f"The header row is {self.header_row!r}: give a row's number, or 0 for no header.")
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

    def read(self, enough_bytes: float = math.inf) -> SourceRows:
        """The rows, however few. Each file is read until its texts come to `enough_bytes`, for a quick look."""
        from embedgrid.corpora.formats.opening import open_records
        from embedgrid.corpora.labelled_rows import read_labelled
        from embedgrid.corpora.source_assembly import assemble

        train_path, test_path = self._paths()
        if test_path and enough_bytes and train_path.stat().st_size > _CHECKED_BYTES:
            self.read(enough_bytes=0)  # A fault in the test file should not wait for the training file.
        wanted = ColumnSettings.of(self)
        with open_records(train_path, self._expected(wanted), self.encoding) as records:
            train = read_labelled(records, wanted, enough_bytes)
        if test_path is None:
            return assemble(train, None)
        with open_records(test_path, self._expected(train.settings), self.encoding) as records:
            wanted = train.settings_for_test(records)
            if self.header_row and not (wanted.text and wanted.label):
                raise InputError(f"--header-row holds for {records.name} too: give it the training file's header.")
            test = read_labelled(records, wanted, enough_bytes)
        return assemble(train, test)

    def fetch(self, seed: int) -> Corpus:
        from embedgrid.corpora.corpus import build_corpus

        return build_corpus(self.read(), seed)

    def _expected(self, wanted: ColumnSettings) -> Expected:
        from embedgrid.corpora.formats.names import Expected

        text, label = (names[0] if names else None for names in (wanted.text, wanted.label))
        return Expected(text, label, self.header_row, wanted.names())

    def _paths(self) -> tuple[Path, Path | None]:
        from embedgrid.corpora.formats.class_folders import split_files

        paths = self.local_files()
        if self.url is not None:
            paths.insert(0, download(self.url, local_setting="dataset.path"))
        train, test = (split_files(paths[0]) if paths[0].is_dir() else None) or (paths[0], None)
        return train, paths[1] if self.test is not None else test
