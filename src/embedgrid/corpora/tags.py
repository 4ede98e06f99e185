"""Turn label cells into lists of tags: lists, joined tags, repeated columns, or a yes/no column for each tag."""

import re

import polars as pl

from embedgrid.corpora.formats.names import stem
from embedgrid.corpora.joined_labels import find_separator, refuse_joined_tags, written_list
from embedgrid.corpora.labels import TAGS, each_label, tidy
from embedgrid.runtime.errors import InputError

_YES = "1 1.0 1,0 true t yes y x ✓ ✔ ☑ checked ja wahr oui vrai sí si sim verdadero".split()
_NO = "0 0.0 0,0 false f no n - ☐ unchecked nein falsch non faux não falso".split()
_NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")


def tags_of_cells(cells: pl.Series, column: str, separator: str | None) -> tuple[pl.Series, str | None]:
    """One column's tags, and the separator that was given or found. `cells` holds lists or strings."""
    if cells.dtype == TAGS and (cells.list.len() > 1).any():
        return _blanks_settled(_split(cells, separator)), separator
    texts = cells.list.first().zip_with(cells.list.len() != 0, pl.Series(["[]"])) if cells.dtype == TAGS else cells
    texts = tidy(texts.fill_null(""))
    lists = {text: written_list(text) for text in texts.unique() if text}
    joined = {text for text, items in lists.items() if items is None}
    if joined:  # Among plain tags, [WIP] is a tag too.
        joined |= {text for text, items in lists.items() if items and not {"'", '"'} & set(text)}
    found = separator or find_separator(joined, column)
    split = {text: [tag for tag in map(str.strip, text.split(found) if found else [text]) if tag] for text in joined}
    if not separator:
        refuse_joined_tags(set().union(*split.values()), column)
    lists |= {text: parts or None for text, parts in split.items()}
    tags = tidy(pl.Series([lists.get(text) for text in texts.to_list()], dtype=TAGS))
    return _blanks_settled(tags), found


def tags_of_columns(columns: dict[str, pl.Series], separator: str | None) -> tuple[pl.Series, bool]:
    """The tags in several columns, and whether each column says yes or no to the tag that it is named for."""
    if any(cells.dtype == TAGS for cells in columns.values()):
        lists = {name: tags_of_cells(cells, name, separator)[0] for name, cells in columns.items()}
        return tidy(pl.select(pl.concat_list(*(tags.fill_null([]) for tags in lists.values()))).to_series()), False
    answers = {name: tidy(cells).str.to_lowercase() for name, cells in columns.items()}
    if not _are_answers(answers):
        tags = _split(pl.select(pl.concat_list(*map(pl.lit, columns.values()))).to_series(), separator)
        if not separator:
            refuse_joined_tags(set(each_label(tags).unique()), next(iter(columns)))
        return tags, False
    named = [pl.when(cells.is_in(_YES)).then(pl.lit(name)) for name, cells in answers.items()]
    is_answered = pl.any_horizontal(*(pl.lit(cells != "") for cells in answers.values()))
    tags = pl.select(pl.when(is_answered).then(pl.concat_list(named).list.drop_nulls())).to_series()
    writes_no = any(cells.is_in(_NO).any() for cells in answers.values())
    return tidy(tags if writes_no else tags.fill_null([])), True


def _are_answers(answers: dict[str, pl.Series]) -> bool:
    """Whether the cells say yes or no. Scores, or answers with a fault among them, must not be taken for tags."""
    filled = pl.concat(answers.values()).replace("", None).drop_nulls()
    odd = [(name, cell) for name, cells in answers.items() for cell in cells.unique().sort() if cell]
    odd = [(name, cell) for name, cell in odd if cell not in _YES and cell not in _NO]
    if not odd:
        return True
    are_numbers = all(map(_NUMBER.fullmatch, filled.unique()))
    if are_numbers and len(set(map(stem, answers))) == 1 and not _repeats_in_a_row(answers):
        return False
    if are_numbers or filled.is_in(_YES + _NO).sum() * 2 > len(filled) or _repeats_in_a_row(answers):
        name, cell = odd[0]
        raise InputError(
            f"Column {name!r} has {cell[:40]!r}, which is neither yes nor no: "
            "with several --label columns, fill all with 0 and 1, or all with the names of tags."
        )
    return False


def _repeats_in_a_row(answers: dict[str, pl.Series]) -> bool:
    """Rows seldom name a tag twice, but they often give two tags the same answer."""
    cells = pl.select(pl.concat_list(*map(pl.lit, answers.values()))).to_series().list.filter(pl.element() != "")
    return (cells.list.n_unique() < cells.list.len()).sum() * 5 > len(cells)


def _split(tags: pl.Series, separator: str | None) -> pl.Series:
    return tidy(tags.list.eval(pl.element().str.split(separator).explode().drop_nulls()) if separator else tags)


def _blanks_settled(tags: pl.Series) -> pl.Series:
    """A blank cell means no tag, unless the file writes that as an empty list: then it is a row not yet labelled."""
    return tags if (tags.list.len() == 0).any() else tags.fill_null([])
