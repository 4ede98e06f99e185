"""Progress bars that stay out of the way of short work."""

import sys
from collections.abc import Iterable
from typing import Any


def progress(items: Iterable[Any] | None, description: str, **options: Any) -> Any:
    """A tqdm bar on standard error that appears after a second, and redraws rarely when that is a log file."""
    from tqdm import tqdm

    return tqdm(items, description, delay=1, leave=False, mininterval=0.1 if sys.stderr.isatty() else 10, **options)
