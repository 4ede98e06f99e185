"""Any data set on the Hugging Face hub, through the datasets library."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from embedgrid.corpora.column_settings import ColumnSettings, Names
from embedgrid.corpora.settings import as_strings, check_mirror, existing, flags_written_as
from embedgrid.runtime.errors import InputError

if TYPE_CHECKING:
    from embedgrid.corpora.corpus import Corpus
    from embedgrid.corpora.hub_card import CardSubset
    from embedgrid.corpora.labelled_rows import LabelledRows
    from embedgrid.corpora.source_rows import SourceRows


@dataclass(frozen=True)
class HubDataset:
    """`path` is a local copy of the repository, and `url` a mirror of the hub. No `test_split` means a hold-out."""

    id: str | None = None
    subset: str | None = None
    revision: str | None = None
    text: Names = "text"
    label: Names = "label"
    label_names: Sequence[str] | None = None
    train_split: str = "train"
    test_split: str | None = "test"
    path: str | None = None
    url: str | None = None
    multi_label: bool | str | None = None
    with_columns: Names = None
    time: str | None = None
    dates: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        as_strings(self, "id", "subset", "revision", "train_split", "test_split", "path", "url")
        check_mirror(self.path, self.url)
        with flags_written_as("dataset.{}"):
            ColumnSettings.of(self)
        if self.path is None and (self.id or "").count("/") != 1:
            raise InputError(f"dataset.id is {self.id!r}: give an owner and a name, as in stanfordnlp/imdb.")
        if self.train_split == self.test_split:
            raise InputError("dataset.test_split is the training split: name another, or null to hold out a part.")
        if self.label_names is not None:
            if isinstance(self.label_names, str) or not isinstance(self.label_names, Sequence):
                raise InputError(f"dataset.label_names is {self.label_names!r}: give a list, as in [neg,pos].")
            object.__setattr__(self, "label_names", tuple(map(str, self.label_names)))

    def local_files(self) -> list[Path]:
        paths = existing(self.path)
        if paths and not paths[0].is_dir():
            raise InputError(f"dataset.path is the file {self.path}: give the data set's folder, or use dataset=table.")
        return paths

    def read(self) -> SourceRows:
        from embedgrid.corpora.source_assembly import assemble

        folder, card, origin = self._locate()
        splits = self._load(folder, card.files)
        with flags_written_as("dataset.{}"):
            train = self._rows(splits, self.train_split, "train_split", origin, None)
            if len(labels := train.settings.label) == 1:
                train = replace(train, class_names=card.class_names.get(labels[0], train.class_names))
            test = None if self.test_split is None else self._rows(splits, self.test_split, "test_split", origin, train)
            read = assemble(train, test, self.label_names, "set dataset.test_split to another split, or to null")
        unused = [column for column in splits[self.train_split].column_names if column not in train.settings.names()]
        return replace(read, notes=read.notes[:1], unused_columns=unused)

    def fetch(self, seed: int) -> Corpus:
        from embedgrid.corpora.corpus import build_corpus

        return build_corpus(self.read(), seed)

    def _locate(self) -> tuple[Path, CardSubset, str]:
        """The data's folder, the part of it to load, and a phrase that says where it came from."""
        from embedgrid.corpora.hub_card import CardSubset
        from embedgrid.corpora.hub_download import download_data_set

        if self.path is not None:
            return self.local_files()[0].resolve(), CardSubset({}, {}), f"A local copy of {self.id or 'a data set'}"
        splits = [split for split in (self.train_split, self.test_split) if split is not None]
        folder, card = download_data_set(str(self.id), self.subset, self.revision, splits, self.url)
        return folder, card, f"{self.id} at {folder.name}"

    def _load(self, folder: Path, files: dict[str, list[str]]) -> Any:
        import datasets

        try:
            if (folder / "dataset_dict.json").is_file():
                return datasets.load_from_disk(str(folder))
            return datasets.load_dataset(str(folder), self.subset, data_files=files or None)
        except Exception as error:  # Arrow and datasets each have their own.
            cause = " ".join(str(error.__cause__ or error).split())[:200]
            # datasets has no error class for a subset that is missing or unknown.
            is_about_subset = "Config name is missing" in cause or "BuilderConfig" in cause
            advice = (
                "dataset.subset to one of its configurations" if is_about_subset else "dataset.path to a whole copy"
            )
            raise InputError(f"Cannot read {self.path or self.id} as a data set ({cause}): set {advice}.") from error

    def _rows(self, splits: Any, split: str, setting: str, origin: str, train: LabelledRows | None) -> LabelledRows:
        from embedgrid.corpora.formats.arrow import read_arrow
        from embedgrid.corpora.frames import as_arrow
        from embedgrid.corpora.labelled_rows import read_labelled

        if split not in splits:
            options = ", ".join([*splits, "null (a hold-out)"] if setting == "test_split" else splits)
            raise InputError(f"The data set has no split {split!r}: set dataset.{setting} to one of {options}.")
        features, wanted = splits[split].features, ColumnSettings.of(self)
        named = {"text": wanted.text, "label": wanted.label, "with_columns": wanted.with_columns, "time": [wanted.time]}
        for setting, columns in named.items():
            if missing := [column for column in columns if column and column not in features]:
                raise InputError(f"No column {missing[0]!r}: set dataset.{setting} to one of {', '.join(features)}.")
        records = read_arrow(origin, as_arrow(splits[split].select_columns(list(dict.fromkeys(wanted.names())))))
        return read_labelled(records, train.settings_for_test(records) if train else wanted)
