"""Notice cells that hold several labels, which would otherwise each count as a class of their own."""

import re
from collections import Counter, defaultdict

from embedgrid.runtime.errors import InputError

# For each separator, how many labels must look joined by it. The last few are common inside single labels too.
_EVIDENCE_NEEDED = {"|": 1, "#": 1, ";": 1, ",": 1, "\n": 1, "+": 2, "/": 3, "&": 3, " ": 4}
_WRITTEN_LIST = re.compile(r"""[\[{(]\s*(['"]).+\1\s*,\s*['"].+[\]})]|\[\s*\d+(\s*,\s*\d+)+\s*\]""")


def refuse_joined_labels(labels: set[str], column: str) -> None:
    examples = [label for label in labels if _WRITTEN_LIST.fullmatch(label)]
    for separator, needed in _EVIDENCE_NEEDED.items():
        if len(joined := _joined_by(separator, labels)) >= needed:
            examples += joined
    if examples:
        raise several_labels(column, min(examples))


def several_labels(column: str, example: object) -> InputError:
    return InputError(
        f"Column {column!r} has rows with several labels, such as {repr(example)[:60]}: pass --multi-label to "
        "predict each on its own, or --single-label to keep them as they are, with each combination as one class."
    )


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
