"""What the data check says of the --with columns."""

import polars as pl

from embedgrid.corpora.findings import Finding, finding
from embedgrid.corpora.labels import by_label
from embedgrid.corpora.roles import NUMBER, TEXT, Column

_FEWEST_ROWS = 10
_MOST_RANGES = 50
# A column gives the label away if it leaves this share of the errors of a blind guess: over all labels, or on one.
_ERRORS_LEFT_OVERALL = 0.5
_ERRORS_LEFT_ON_ONE = 0.1


def column_findings(train: pl.DataFrame, columns: list[Column]) -> list[Finding]:
    extras = [column for column in columns if column.role != TEXT]
    if not extras:
        return []
    distinct = train.filter(train["copy"].is_first_distinct())
    giveaways = [str(it.name) for it in extras if _gives_away(_ranges(distinct[it.key]), distinct["label"])]
    ids = [str(it.name) for it in extras if it.role == NUMBER and _counts_rows(distinct[it.key].drop_nulls())]
    return [
        finding(
            "giveaway_columns",
            len(giveaways),
            "--with column(s) nearly give the label away alone, so the scores are too high unless new rows have "
            "the value before they have the label",
            giveaways,
        ),
        finding("id_columns", len(ids), "--with column(s) have another whole number in every row, like an id", ids),
    ]


def _ranges(values: pl.Series) -> pl.Series:
    """Numbers with many different values are cut into ranges of equally many rows."""
    ranges = min(_MOST_RANGES, max(len(values) // _FEWEST_ROWS, 2))
    if values.dtype == pl.String or values.n_unique() <= ranges:
        return values
    return (values.rank("min").cast(pl.Int64) - 1) * ranges // len(values)


def _gives_away(values: pl.Series, labels: pl.Series) -> bool:
    """Each row is given the labels that most other rows with its value have."""
    rows = pl.DataFrame({"value": values, "label": labels}).with_columns(others=pl.len().over("value") - 1)
    cells = by_label(rows).group_by("value", "label").agg(pl.first("others"), have=pl.len())
    have, others = pl.col("have").cast(pl.Int64), pl.col("others").cast(pl.Int64)
    missed, wrongly_given = have * ((have - 1) * 2 <= others), (others + 1 - have) * (have * 2 > others)
    totals = cells.group_by("label").agg(errors=(missed + wrongly_given).sum(), size=have.sum())
    totals = totals.with_columns(blind=pl.min_horizontal("size", len(rows) - pl.col("size")))
    large = totals.filter(pl.col("blind") >= _FEWEST_ROWS)
    gives_all = totals["errors"].sum() <= _ERRORS_LEFT_OVERALL * int(totals["blind"].sum())
    return not large.is_empty() and (gives_all or (large["errors"] <= _ERRORS_LEFT_ON_ONE * large["blind"]).any())


def _counts_rows(numbers: pl.Series) -> bool:
    return len(numbers) >= 2 * _FEWEST_ROWS and numbers.is_unique().all() and (numbers == numbers.round()).all()
