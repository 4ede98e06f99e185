"""Figures as a reader sees them, the same in the terminal, the charts and the page."""

from collections.abc import Sequence

METRIC_NAMES = {
    "macro_f1": "macro-F1",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "micro_f1": "micro-F1",
}


def points(share: float) -> str:
    return f"{100 * share:.1f}"


def signed_points(share: float) -> str:
    return f"{100 * share:+.1f}"


def percent(share: float) -> str:
    return f"{points(share)}%"


def duration(seconds: float) -> str:
    if seconds < 0.0995:
        return f"{_rounded(seconds * 1000)} ms"
    return f"{_rounded(seconds)} s" if seconds < 600 else f"{_rounded(seconds / 60)} min"


def quantity(value: float) -> str:
    return _scaled(value, ("", "k", "M"))


def file_size(size: float) -> str:
    return _scaled(size, (" B", " kB", " MB", " GB"))


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    *first, last = names
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def _scaled(value: float, units: tuple[str, ...]) -> str:
    while value >= 999.5 and len(units) > 1:
        value, units = value / 1000, units[1:]
    return _rounded(value) + units[0]


def _rounded(value: float) -> str:
    return f"{value:.0f}" if value >= 10 else f"{value:.2g}"
