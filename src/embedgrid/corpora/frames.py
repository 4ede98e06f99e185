"""Tables in memory: pandas, Polars, Arrow or datasets, a dict of columns, or a list of records."""

from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa

from embedgrid.corpora.column_settings import ColumnSettings
from embedgrid.corpora.formats.arrow import read_arrow
from embedgrid.corpora.formats.cells import as_series, as_text, built_in
from embedgrid.corpora.formats.records import keys_of
from embedgrid.corpora.labelled_rows import read_labelled
from embedgrid.corpora.settings import flags_written_as
from embedgrid.corpora.source_assembly import assemble
from embedgrid.corpora.source_rows import SourceRows
from embedgrid.runtime.errors import InputError


def read_frame(
    data: Any, text: Any = None, label: Any = None, group: Any = None, test: Any = None, **settings: Any
) -> SourceRows:
    """`test` is a second table. Without it, a DatasetDict's own test split is used. `place` counts rows from 1.

    `settings` are the rest of `ColumnSettings`: multi_label, with_columns, time, dates and decimal.
    """
    with flags_written_as("{}="):
        wanted = ColumnSettings.checked(text=text, label=label, group=group, **settings)
        splits = _splits(data) | ({} if test is None else {"test": test})
        train = read_labelled(read_arrow("the table", as_arrow(splits["train"])), wanted)
        if "test" not in splits:
            return assemble(train, None)
        records = read_arrow("the test table", as_arrow(splits["test"]))
        return assemble(train, read_labelled(records, train.settings_for_test(records)))


def save_frame(data: Any, path: Path) -> None:
    """Write Parquet that `Table(path)` reads to the same rows. With a test split, `path` becomes a folder of two."""
    import pyarrow.parquet as pq

    splits = _splits(data)
    for split, table in splits.items():
        file = path / f"{split}.parquet" if len(splits) > 1 else path
        file.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(as_arrow(table), file)


def as_arrow(data: Any) -> pa.Table:
    if isinstance(data, pa.Table):
        return data
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return data.lazy().collect().to_arrow()
    if _is_from(data, "datasets", "Dataset"):
        return data.with_format("arrow")[:].replace_schema_metadata(data.features.arrow_schema.metadata)
    if _is_from(data, "pandas", "DataFrame"):
        if any(name is not None and name not in data.columns for name in data.index.names):
            data = data.reset_index(allow_duplicates=True)
        return pa.table([_pandas_column(column) for _, column in data.items()], list(map(str, data.columns)))
    if isinstance(data, list | tuple) and all(isinstance(row, Mapping) for row in data):
        data = {key: [row.get(key) for row in data] for key in keys_of(data)}
    if isinstance(data, Mapping) and all(map(_is_column, data.values())):
        if len(set(map(len, data.values()))) > 1:
            raise InputError("The columns differ in length: give each one value for every row.")
        return pa.table([_column(list(values)) for values in data.values()], list(map(str, data)))
    raise InputError(
        f"Cannot read this {type(data).__name__} as a table: pass a pandas, Polars, Arrow or datasets table, "
        "a dict of columns, a list of dicts, or a file's path."
    )


def _splits(data: Any) -> dict[str, Any]:
    if not _is_from(data, "datasets", "DatasetDict"):
        return {"train": data}
    if "train" not in data:
        raise InputError(f"The data set has no split 'train': pass one of its splits ({', '.join(map(str, data))}).")
    return {split: data[split] for split in ("train", "test") if split in data}


def _is_from(data: Any, library: str, class_name: str) -> bool:
    """Like isinstance, without the seconds that importing the library takes."""
    return any(
        (kind.__module__.partition(".")[0], kind.__name__) == (library, class_name) for kind in type(data).__mro__
    )


def _is_column(values: Any) -> bool:
    return hasattr(values, "__len__") and not isinstance(values, str | bytes | set | Mapping)


def _pandas_column(column: Any) -> pa.Array:
    try:
        array = pa.array(column, from_pandas=True)
    except (pa.ArrowException, ValueError, TypeError, OverflowError):
        return _column(list(column))
    # Periods and intervals would be left as the bare numbers that store them.
    return _column(list(column)) if isinstance(array.type, pa.ExtensionType) else array


def _column(values: list[Any]) -> pa.Array:
    """A column of mixed types becomes text. Polars builds the plain ones, because pa.array imports pandas."""
    values = [value if type(value) in (str, int) else built_in(value) for value in values]
    kinds = set(map(type, values)) - {type(None)}
    try:
        if kinds in ({dict}, {Decimal}):
            return pa.array(values)
        if list in kinds:
            lists = [value if isinstance(value, list | None) else [value] for value in values]
            try:
                return pa.array(lists)
            except (pa.ArrowException, TypeError):
                return pa.array([value and list(map(as_text, value)) for value in lists])
        if kinds in ({int}, {bool}, {float}, {int, float}):
            return pl.Series(
                values, dtype=pl.Float64 if float in kinds else pl.Int64 if int in kinds else None
            ).to_arrow()
    except (pa.ArrowException, ValueError, TypeError, OverflowError):
        pass
    return as_series(values).to_arrow()
