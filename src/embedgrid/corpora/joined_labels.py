"""Notice cells that hold several labels, and find what joins them."""

import ast
import json
import re
import warnings
from collections import Counter, defaultdict
from contextlib import suppress

from embedgrid.runtime.errors import InputError

# For each separator, how many labels must look joined by it. The last few are common inside single labels too.
_EVIDENCE_NEEDED = {"|": 1, "#": 1, ";": 1, ",": 1, "\n": 1, "，": 1, "；": 1, "、": 1, "+": 2, "/": 3, "&": 3, " ": 4}
_SELDOM_IN_A_TAG = "|;,\n，；、"
_WRITTEN_LIST = re.compile(r"""[\[{(]\s*(['"]).+\1\s*,?\s*['"].+[\]})]|\[\s*\d+([\s,]+\d+)+\s*\]""", re.DOTALL)
_BRACKETS = re.compile(r"""\[([^\[\]]*|\s*['"].*['"]\s*)\]|\{([^{}]*)\}|\((\s*['"].*['"],?\s*|)\)""", re.DOTALL)
_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^,\s][^,]*""")


def refuse_joined_labels(labels: set[str], column: str) -> None:
    """Otherwise each combination would count as a class of its own."""
    examples = [label for label in labels if _WRITTEN_LIST.fullmatch(label)]
    examples += [label for joined in _evidence(labels).values() for label in joined]
    if examples:
        raise several_labels(column, min(examples))


def several_labels(column: str, example: object) -> InputError:
    return InputError(
        f"Column {column!r} has rows with several labels, such as {repr(example)[:60]}: pass --multi-label to "
        "predict each on its own, or --single-label to keep them as they are, with each combination as one class."
    )


def refuse_joined_tags(tags: set[str], column: str) -> None:
    examples = [tag for joined in _evidence(tags).values() for tag in joined]
    # A separator of two characters, such as SharePoint's ;#, leaves its second in front of a tag.
    examples += [tag for tag in tags if tag[0] in _EVIDENCE_NEEDED and tag[1:] in tags]
    if examples:
        raise _ask_for_separator(column, min(examples))


def find_separator(cells: set[str], column: str) -> str | None:
    """What joins the tags, or None if no cell seems to hold more than one."""
    found = list(_evidence(cells))
    # Tags may hold a slash or a space whose parts are tags too, but only if something stronger joins them.
    strong = [mark for mark in _SELDOM_IN_A_TAG if any(mark in cell for cell in cells)]
    found = [mark for mark in found if mark in strong] or found or strong
    if len(found) == 1:
        return found[0]
    doubtful = [cell for cell in cells if any(mark in cell for mark in found)]
    doubtful = doubtful or [cell for mark in _EVIDENCE_NEEDED for cell in _joined_by(mark, cells)]
    if doubtful:
        raise _ask_for_separator(column, min(doubtful))
    return None


def written_list(cell: str) -> list[str] | None:
    """The items of a list as Python, JSON, NumPy or PostgreSQL print it, or None if the cell is no such list."""
    if not _BRACKETS.fullmatch(cell):
        return None
    inside = cell[1:-1]
    if re.fullmatch(r"[\d\s]+", inside):
        return inside.split()
    return [_unquoted(item) for item in _ITEM.findall(inside)]


def _unquoted(item: str) -> str:
    with suppress(ValueError, SyntaxError):
        if item[0] == item[-1] == '"':
            return str(json.loads(item))
        if item[0] == item[-1] == "'":
            with warnings.catch_warnings(action="ignore"):  # About unknown escapes, which are kept.
                return str(ast.literal_eval(item))
    return item


def _ask_for_separator(column: str, example: str) -> InputError:
    return InputError(
        f"Cannot tell what joins the tags in column {column!r}, as in {example[:60]!r}: "
        "give the separator, as in --multi-label '|'."
    )


def _evidence(labels: set[str]) -> dict[str, list[str]]:
    """The labels that look joined, by each separator that has enough of them."""
    found = {separator: _joined_by(separator, labels) for separator in _EVIDENCE_NEEDED}
    return {separator: joined for separator, joined in found.items() if len(joined) >= _EVIDENCE_NEEDED[separator]}


def _joined_by(separator: str, labels: set[str]) -> list[str]:
    """The labels whose parts all stand alone too, or turn up in another order. A hierarchy does neither."""
    split = {label: [part.strip() for part in label.split(separator)] for label in labels if separator in label}
    split = {label: parts for label, parts in split.items() if all(parts) and len(set(parts)) > 1}
    orders = Counter(frozenset(parts) for parts in set(map(tuple, split.values())))
    is_first = defaultdict(set)
    for parts in split.values():
        for position, part in enumerate(parts):
            is_first[part].add(position == 0)
    # In a list of tags, a tag can lead one cell and follow in another. "Other" does so in hierarchies too.
    moving = {part for part, positions in is_first.items() if len(positions) == 2 and separator != " "}
    tags = labels | moving if len(moving) > 2 else labels
    return [label for label, parts in split.items() if orders[frozenset(parts)] > 1 or tags.issuperset(parts)]
