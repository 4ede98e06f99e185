"""Dates as people save them. All of a column's cells together decide how it is read."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from statistics import median_low

import polars as pl

from embedgrid.corpora.extra_columns import Locate
from embedgrid.runtime.errors import InputError

# Where the year, the month and the day stand.
_ORDERS = {"day-first": (2, 1, 0), "month-first": (2, 0, 1), "year-first": (0, 1, 2)}
_THREE_NUMBERS = re.compile(r"(?:[A-Za-z]+,? )?(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4}|\d\d)\.?(?:[ ,T]+(.*))?")
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_YEAR_FIRST = re.compile(r"(\d{4})[./年-] ?(\d\d?)(?:[./月-] ?(\d\d?))?[.月日]?(?:[ ,T]+(.*))?")
_MONTH_AND_YEAR = re.compile(r"(\d\d?)[./-](\d{4})")
_MONTH_NAME = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_DAY_AND_CLOCK = re.compile(r"([^:]+?),? (?:at )?(\d\d?:\d\d.*)")
# dateutil reads GMT+1 as POSIX does, with the sign turned round. Browsers add the zone's name in brackets.
_AROUND_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\s*\(.*\)$")
_ZONE_HOURS = {"BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_NO_YEAR, _EXCEL_EPOCH, _UNIX_EPOCH = datetime(4, 1, 1), datetime(1899, 12, 30), datetime(1970, 1, 1)
# What a bare number means, by its size.
_NUMBER_KINDS: list[tuple[float, float, Callable[[float], datetime]]] = [
    (1000, 3000, lambda year: datetime.strptime(f"{year:g}", "%Y")),
    (10_000, 80_000, lambda days: _EXCEL_EPOCH + timedelta(days)),
    (100_000, 300_000, lambda digits: datetime.strptime(f"{digits:.0f}", "%Y%m")),
    (1e7, 3e7, lambda digits: datetime.strptime(f"{digits:.0f}", "%Y%m%d")),
    (1e8, 1e10, lambda seconds: _UNIX_EPOCH + timedelta(seconds=seconds)),
    (1e11, 1e13, lambda milliseconds: _UNIX_EPOCH + timedelta(milliseconds=milliseconds)),
    (1e13, 3e13, lambda digits: datetime.strptime(f"{digits:.0f}", "%Y%m%d%H%M%S")),
    (1e14, 1e16, lambda microseconds: _UNIX_EPOCH + timedelta(microseconds=microseconds)),
    (1e17, 1e19, lambda nanoseconds: _UNIX_EPOCH + timedelta(microseconds=nanoseconds / 1000)),
]


def read_times(cells: pl.Series, column: str, order: str | None, locate: Locate, is_whole: bool = True) -> pl.Series:
    """Each cell's time in UTC. A time with no zone is taken as it stands, and a null stays null."""
    distinct = {cell: " ".join(cell.split()) for cell in cells.drop_nulls().unique(maintain_order=True)}
    numbers = {cell: float(text.replace(",", ".")) for cell, text in distinct.items() if _NUMBER.fullmatch(text)}
    parts = {cell: found for cell, text in distinct.items() if (found := _THREE_NUMBERS.fullmatch(text))}
    times = {
        cell: _or_none(_written, text) for cell, text in distinct.items() if not (cell in numbers or cell in parts)
    }
    if numbers:
        times |= _from_numbers(numbers)
    if parts:
        _refuse_half_converted(parts, times, column)
        times |= _from_three_numbers(parts, column, order, is_whole)
    for cell, text in distinct.items():
        if times[cell] is None:
            problem = f"{text[:40]!r}, which is not a date in a known form or order," if text else "no date"
            raise InputError(
                f"{locate((cells == cell).arg_true()[0])} has {problem} in column {column!r}: "
                "write it as in 2024-03-31, or remove the row."
            )
    return pl.Series([times.get(cell) for cell in cells.to_list()], dtype=pl.Datetime("us"))


def _from_numbers(numbers: dict[str, float]) -> dict[str, datetime | None]:
    usual = median_low(numbers.values())
    for low, high, convert in _NUMBER_KINDS:
        if low <= usual < high:
            return {cell: _or_none(convert, value) if low <= value < high else None for cell, value in numbers.items()}
    return dict.fromkeys(numbers)


def _from_three_numbers(
    parts: dict[str, re.Match[str]], column: str, order: str | None, is_whole: bool
) -> dict[str, datetime | None]:
    readings = {
        name: {cell: _or_none(_at, *(found[at + 1] for at in _ORDERS[name]), found[4]) for cell, found in parts.items()}
        for name in ([order] if order else _ORDERS)
    }
    dates = {name: list(filter(None, reading.values())) for name, reading in readings.items()}
    best = [name for name in readings if len(dates[name]) == max(map(len, dates.values()))]
    if len(dates[best[0]]) < len(parts):
        return readings[best[0]]
    # Nearly any 31/01/24 can be read with the year first, but that is likely only if it brings the dates closer.
    spans = {name: max(dates[name]) - min(dates[name]) for name in best}
    best = [name for name in best if name != "year-first" or spans[name] == min(spans.values())]
    doubtful = [cell for cell in parts if readings[best[0]][cell] != readings[best[-1]][cell]]
    if doubtful and is_whole:  # The rest of a file may yet settle it.
        flags = " or ".join(f"--dates {name}" for name in best)
        raise InputError(
            f"The dates in column {column!r}, such as {doubtful[0]!r}, can be read two ways: pass {flags}."
        )
    return readings[best[0]]


def _refuse_half_converted(parts: dict[str, re.Match[str]], others: dict[str, datetime | None], column: str) -> None:
    """A spreadsheet that expects the other order turns 02/03 into the wrong date, and leaves 13/03 as text."""
    converted = list(filter(None, others.values()))
    if len(converted) < 3 or len(parts) < 3 or any(time.day > 12 for time in converted):
        return
    if all(max(int(found[1]), int(found[2])) > 12 for found in parts.values()):
        raise InputError(
            f"Column {column!r} has dates up to the 12th of each month, and text such as {min(parts)!r} for the rest, "
            "so a spreadsheet has probably swapped days and months: export the data again."
        )


def _written(text: str) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if found := _YEAR_FIRST.fullmatch(text):
        return _at(found[1], found[2], found[3] or "1", found[4])
    if found := _MONTH_AND_YEAR.fullmatch(text):
        return _at(found[2], found[1], "1", None)
    # With no month's name, dateutil would guess the order anew for each cell.
    if not _MONTH_NAME.search(text):
        raise ValueError(text)
    # Days and clock times each repeat, so parsing them apart is many times faster.
    if (found := _DAY_AND_CLOCK.fullmatch(text)) and (day := _parsed(found[1])).year >= 1000:
        return _at(str(day.year), str(day.month), str(day.day), found[2])
    if _parsed(text).year < 1000:
        raise ValueError(text)
    return _parsed(text)


def _at(year: str, month: str, day: str, clock: str | None) -> datetime:
    full_year = int(year) if len(year) == 4 else int(year) + (2000 if int(year) < 69 else 1900)
    return _parsed(f"2000-01-01 {clock or ''}").replace(full_year, int(month), int(day))


@lru_cache(maxsize=100_000)
def _parsed(text: str) -> datetime:
    from dateutil.parser import parse

    return parse(_AROUND_OFFSET.sub("", text[:100]), default=_NO_YEAR, tzinfos=_offset)


def _offset(zone: str | None, seconds: int | None) -> int | None:
    return seconds if seconds is not None or zone is None else _ZONE_HOURS[zone] * 3600


def _or_none(read: Callable[..., datetime], *parts: object) -> datetime | None:
    try:
        time = read(*parts)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, OverflowError, KeyError):
        return None
