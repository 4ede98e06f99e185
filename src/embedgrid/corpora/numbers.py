"""Numbers as people save them: 1,234.5, 1.234,5, 12%, $3, (4) or n/a."""

import math
import re
import unicodedata

_MISSING = frozenset("- -- – — . ? na n/a n.a. #n/a nan nat null none <na> \\n unknown missing".split())
_SPREADSHEET_ERRORS = frozenset("#div/0! #value! #ref! #name? #num! #null!".split())
_PLAIN = re.compile(r"-?[0-9]{1,20}(\.[0-9]+e0)?")
# No one groups thousands in front of an exponent, so this form has one reading.
_SCIENTIFIC = re.compile(r"[0-9]+([.,][0-9]+)?e[+-]?[0-9]+")
_SIGN_AND_UNIT = re.compile(r"([+-]?) ?[$€£¥₹₽₩]? ?([+-]?)([0-9.,' ]*?[0-9]\.?(?:e[+-]?[0-9]+)?) ?([%$€£¥₹₽₩]?)(-?)")
_CURRENCY_OR_PERCENT = re.compile("[%$€£¥₹₽₩]")
_DIGITS = {
    # Thousands come in threes. In India all but the last group are pairs.
    decimal: re.compile(
        rf"([0-9]*|[1-9][0-9]{{0,2}}(?:(?:[{group} '][0-9]{{3}})+|(?:{group}[0-9]{{2}})+{group}[0-9]{{3}}))"
        rf"(?:{re.escape(mark)}([0-9]*))?"
    )
    for decimal, mark, group in (("point", ".", ","), ("comma", ",", r"\."))
}


def is_missing(cell: str) -> bool:
    cell = cell.strip().casefold()
    return not cell or cell in _MISSING or cell in _SPREADSHEET_ERRORS


def read_number(cell: str, decimal: str) -> float | None:
    """The cell's value with this decimal mark, or None if it is no number then."""
    if _PLAIN.fullmatch(cell):
        return float(cell)
    cell = unicodedata.normalize("NFKC", cell).strip().lower().replace("−", "-").replace("’", "'")
    if cell.startswith("(") and cell.endswith(")"):
        cell = f"-{cell[1:-1]}"
    parts = _SIGN_AND_UNIT.fullmatch(cell) if len(cell) < 100 else None
    if parts is None or len(sign := parts[1] + parts[2] + parts[5]) > 1:
        return None
    if _SCIENTIFIC.fullmatch(parts[3]):
        value = float(sign + parts[3].replace(",", "."))
    elif digits := _DIGITS[decimal].fullmatch(parts[3]):
        value = float(f"{sign}0{re.sub('[^0-9]', '', digits[1])}.{digits[2] or 0}")
    else:
        return None
    if not math.isfinite(value):
        return None
    # A spreadsheet stores 12% as 0.12, so a workbook and its CSV export agree.
    return value / 100 if parts[4] == "%" else value


def units(cells: list[str]) -> list[str]:
    """An example for each currency or percent sign. Among percentages, a bare 20 may be 20% or 2,000%."""
    examples = {found[0]: cell for cell in cells if (found := _CURRENCY_OR_PERCENT.search(cell))}
    if "%" in examples:
        bare = (cell for cell in cells if "%" not in cell and not cell.endswith("e0"))
        return [*examples.values(), *(cell for cell in bare if abs(read_number(cell, "point") or 0) > 1)]
    return list(examples.values())
