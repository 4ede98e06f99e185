"""Which column holds the text and which the label. Where that is not plain, ask."""

from collections import Counter
from dataclasses import replace

import polars as pl

from embedgrid.corpora.column_settings import ColumnSettings
from embedgrid.corpora.formats.cells import as_series
from embedgrid.corpora.formats.names import LABEL_NAMES, LIKELY_LABEL_NAMES, TAG_NAMES, TEXT_NAMES, plain, stem, words
from embedgrid.corpora.formats.records import Records
from embedgrid.runtime.errors import InputError

_SAMPLE_ROWS = 500
# A text column is the plain choice if it has this many times the letters of any rival.
_CLEAR_LEAD = 3


def chosen_columns(records: Records, wanted: ColumnSettings, ignored: str | None = None) -> ColumnSettings:
    """The settings with the text and the label found, and with every column named as the records name it."""
    texts = tuple(named_column(records, name, "--text") for name in wanted.text)
    labels = tuple(dict.fromkeys(named_column(records, name, "--label") for name in wanted.label))
    extras = tuple(named_column(records, name, "--with") for name in wanted.with_columns)
    group = wanted.group and named_column(records, wanted.group, "--group")
    time = wanted.time and named_column(records, wanted.time, "--time")
    texts = texts or (text_column(records, None, (*labels, *extras, group, time)),)
    labels = labels or _label_columns(records, (*texts, *extras, group, time, ignored), bool(wanted.multi_label))
    chosen = replace(wanted, text=texts, label=labels, with_columns=extras, group=group, time=time)
    _refuse_two_roles(replace(chosen, label=with_repeats(records, chosen)))
    return chosen


def with_repeats(records: Records, chosen: ColumnSettings) -> tuple[str, ...]:
    """The label columns, with those that have the same name in the header, as in Labels, Labels, Labels."""
    repeats = [repeat for label in chosen.label for repeat in _repeats(records, label)]
    if repeats and chosen.multi_label is None:
        raise InputError(
            f"{records.name} has {len(repeats) + 1} columns named {chosen.label[0]!r}: "
            "pass --multi-label if each holds a tag, or --single-label to read only the first."
        )
    return tuple(dict.fromkeys([*chosen.label, *repeats])) if chosen.multi_label else chosen.label


def matching_column(records: Records, name: str | None) -> str | None:
    """The column with this name, whatever its case and spacing."""
    if name is None or name in records.fields:
        return name
    return next((column for column in records.fields if plain(column) == plain(name)), None)


def named_column(records: Records, name: str, flag: str) -> str:
    column = matching_column(records, name)
    if column is None:
        raise _ask(records, f"{records.name} has no column {name!r}", flag)
    return column


def text_column(records: Records, name: str | None, taken: tuple[str | None, ...] = ()) -> str:
    if name is not None:
        return named_column(records, name, "--text")
    free = [column for column in records.fields if column not in taken]
    if len(plainly_named := [column for column in free if plain(column) == "text"]) == 1:
        return plainly_named[0]
    cells = {column: _sample(records, column, _SAMPLE_ROWS).str.head(1000) for column in free}
    named = [column for column in free if words(column)[-1] in TEXT_NAMES and "label" not in words(column)]
    prose = [column for column in free if _is_prose(cells[column])]
    candidates = (
        plainly_named
        or [column for column in named if column in prose]
        or prose
        or named
        or (free if len(free) == 1 else [])
    )
    letters = {column: int(cells[column].str.count_matches(r"\p{L}").sum()) for column in candidates}
    leaders = [column for column in candidates if letters[column] * _CLEAR_LEAD >= max(letters.values())]
    if len(leaders) != 1:
        raise _ask(records, f"Cannot tell which column of {records.name} holds the text", "--text")
    return leaders[0]


def _label_columns(records: Records, taken: tuple[str | None, ...], has_tags: bool) -> tuple[str, ...]:
    free = [column for column in records.fields if column not in taken]
    candidates = (
        [column for column in free if stem(column) == "label"]
        or [column for column in free if stem(column) in LABEL_NAMES]
        or [column for column in free if has_tags and stem(column) in TAG_NAMES]
        or [column for column in free if stem(column).rpartition(" ")[2] in LABEL_NAMES | LIKELY_LABEL_NAMES]
        or (free if len(free) == 1 else [column for column in free if _could_be_classes(records, column)])
    )
    are_numbered = len(set(map(stem, candidates))) == 1
    if len(candidates) != 1 and not (has_tags and are_numbered):
        advice = " (if each holds a tag, pass --multi-label)" * are_numbered
        raise _ask(records, f"Cannot tell which column of {records.name} holds the label{advice}", "--label")
    # Where the header repeats a name, the first column stands for all, as a test file may have more or fewer.
    return tuple(column for column in candidates if column not in _repeats(records, candidates[0]))


def _repeats(records: Records, column: str) -> list[str]:
    """The later columns that the header gives this name too."""
    return [each for each, name in zip(records.columns, records.header, strict=True) if name == column != each]


def _refuse_two_roles(chosen: ColumnSettings) -> None:
    read_by_model = {"--text": chosen.text, "--with": chosen.with_columns}
    for flag, names in (read_by_model | {"--group": (chosen.group,), "--time": (chosen.time,)}).items():
        if shared := [name for name in chosen.label if name in names]:
            raise InputError(f"--label and {flag} both name the column {shared[0]!r}: choose another for one of them.")
    name, times = Counter(chosen.text + chosen.with_columns).most_common(1)[0]
    if times > 1:
        raise InputError(f"Column {name!r} is named {times} times by --text and --with: name it once.")


def _sample(records: Records, column: str, rows: int | None = None) -> pl.Series:
    return as_series(records.values(records.sample[:rows], column))


def _is_prose(cells: pl.Series) -> bool:
    """Whether most cells hold several words, and they are too varied to be labels."""
    several_words = cells.str.contains(r"\p{L}\S*\s+\S*\p{L}|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{4}")
    return several_words.sum() * 2 > len(cells) and cells.n_unique() > min(len(cells) / 2, 50)


def _could_be_classes(records: Records, column: str) -> bool:
    cells = _sample(records, column)
    values = cells.filter(cells != "")
    # In a file sorted by label, the sample may show just one class.
    fewest = 1 if records.is_longer_than_sample else 2
    return fewest <= values.n_unique() <= len(values) / 2


def _ask(records: Records, problem: str, flag: str) -> InputError:
    shown = [repr(column[:80]) for column in list(records.fields)[:30]] + ["..."] * (len(records.fields) > 30)
    return InputError(f"{problem}: choose with {flag} from {', '.join(shown)}.")
