"""Any data set on the Hugging Face hub, through the datasets library."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from embedgrid.corpora.settings import as_strings, check_mirror, existing
from embedgrid.runtime.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from embedgrid.corpora.corpus import Corpus

_TIMEOUT_SECONDS = 5


@dataclass(frozen=True)
class HubDataset:
    """`path` is a local copy of the repository, and `url` a mirror of the hub. No `test_split` means a hold-out."""

    id: str | None = None
    subset: str | None = None
    revision: str | None = None
    text: str = "text"
    label: str = "label"
    label_names: Sequence[str] | None = None
    train_split: str = "train"
    test_split: str | None = "test"
    path: str | None = None
    url: str | None = None

    def __post_init__(self) -> None:
        as_strings(self, "id", "subset", "revision", "text", "label", "train_split", "test_split", "path", "url")
        check_mirror(self.path, self.url)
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

    def fetch(self, seed: int) -> Corpus:
        from embedgrid.corpora.corpus import build_corpus
        from embedgrid.corpora.source_rows import SourceRows

        splits = self._load()
        train = self._rows(splits, self.train_split, "train_split")
        test = None if self.test_split is None else self._rows(splits, self.test_split, "test_split")
        origin = (
            f"A local copy of {self.id or 'a data set'}" if self.path else f"{self.id} at {self.revision or 'main'}"
        )
        return build_corpus(
            SourceRows(train, test, [f"{origin}: text from {self.text!r}, label from {self.label!r}"]), seed
        )

    def _load(self) -> Any:
        import datasets

        folders = self.local_files()
        endpoint = (self.url or datasets.config.HF_ENDPOINT).rstrip("/")
        offline = bool(folders) or datasets.config.HF_HUB_OFFLINE or not _answers(endpoint)
        try:
            with _hub_at(endpoint, offline):
                if not folders:
                    # A mirror named in a study's settings is not trusted with the user's hub token.
                    token = False if self.url else None
                    return datasets.load_dataset(self.id, self.subset, revision=self.revision, token=token)
                if (folders[0] / "dataset_dict.json").is_file():
                    return datasets.load_from_disk(str(folders[0]))
                return datasets.load_dataset(str(folders[0].resolve()), self.subset)
        except Exception as error:  # The hub client, HTTP, Arrow and datasets each have their own.
            cause = " ".join(str(error.__cause__ or error).split())[:200]
            if folders:
                raise InputError(f"Cannot read {self.path} as a data set ({cause}): check dataset.path.") from error
            raise InputError(
                f"Cannot load {self.id} from {endpoint} ({'it cannot be reached' if offline else cause}): "
                "set dataset.path to a local copy, or dataset.url to a mirror."
            ) from error

    def _rows(self, splits: Any, split: str, setting: str) -> pl.DataFrame:
        import polars as pl

        if split not in splits:
            options = ", ".join([*splits, "null (a hold-out)"] if setting == "test_split" else splits)
            raise InputError(f"The data set has no split {split!r}: set dataset.{setting} to one of {options}.")
        features = splits[split].features
        for setting, column in (("text", self.text), ("label", self.label)):
            if column not in features:
                raise InputError(f"No column {column!r}: set dataset.{setting} to one of {', '.join(features)}.")
        table = splits[split].with_format("arrow")[:]
        rows = pl.DataFrame({"text": pl.Series(table[self.text]), "label": pl.Series(table[self.label])})
        if any(dtype.is_nested() for dtype in rows.dtypes):
            raise InputError("The text or label column holds lists: set dataset.text and dataset.label to plain ones.")
        rows = rows.cast(pl.String)
        if names := self.label_names or getattr(features[self.label], "names", None):
            # The hub marks a withheld label as -1.
            by_number = {"-1": "", **{str(number): name for number, name in enumerate(names)}}
            rows = rows.with_columns(pl.col("label").replace(by_number))
        return rows


def _answers(endpoint: str) -> bool:
    """One quick request: left to itself, the hub client retries for minutes."""
    from huggingface_hub import get_session

    try:
        return bool(get_session().head(endpoint, timeout=_TIMEOUT_SECONDS).status_code < 500)
    except Exception:  # The client's HTTP library, and so its errors, change between versions.
        return False


@contextmanager
def _hub_at(endpoint: str, offline: bool) -> Iterator[None]:
    """Both libraries read these settings from the environment once, on import, and take no argument for them."""
    from datasets import config
    from huggingface_hub import constants

    changes = [
        (config, "HF_ENDPOINT", endpoint),
        (config, "HF_HUB_OFFLINE", offline),
        (config, "HF_UPDATE_DOWNLOAD_COUNTS", False),
        (constants, "ENDPOINT", endpoint),
        (constants, "HUGGINGFACE_CO_URL_TEMPLATE", endpoint + "/{repo_id}/resolve/{revision}/{filename}"),
        (constants, "HF_HUB_DISABLE_TELEMETRY", True),
        (constants, "HF_HUB_OFFLINE", offline),
        (constants, "HF_HUB_ETAG_TIMEOUT", 2 * _TIMEOUT_SECONDS),
    ]
    before = [(module, name, getattr(module, name)) for module, name, _ in changes]
    try:
        for change in changes:
            setattr(*change)
        yield
    finally:
        for change in before:
            setattr(*change)
