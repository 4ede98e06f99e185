"""Progress bars that stay out of the way of short work."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

_displays: list[Any] = []


def progress(items: Iterable[Any] | None, description: str, **options: Any) -> Any:
    """A tqdm bar on standard error that appears after a second, and redraws rarely when that is a log file."""
    from tqdm import tqdm

    if _displays:
        options |= {"file": _Postfix(_displays[-1]), "ncols": 0, "position": 0}
    return tqdm(items, description, delay=1, leave=False, mininterval=0.1 if sys.stderr.isatty() else 10, **options)


@contextmanager
def one_display(steps: int) -> Iterator[Callable[[str], None]]:
    """Yield a function to call as each step begins. Any other progress is shown at the end of the same line."""
    layout = "{n_fmt}/{total_fmt} |{bar:12}| {elapsed} {desc}{postfix}"
    with progress(None, "", total=steps, bar_format=layout, miniters=0) as bar:

        def begin(step: str) -> None:
            bar.set_description_str(step, refresh=False)
            bar.set_postfix_str("", refresh=False)
            bar.update(bar.n < steps)

        _displays.append(bar)
        try:
            yield begin
        finally:
            _displays.pop()


def announce(message: str) -> None:
    """Print above the progress display, if that is showing."""
    for bar in _displays if sys.stderr.isatty() else ():
        bar.clear()
    print(message, flush=True)


class _Postfix(io.StringIO):
    def __init__(self, bar: Any) -> None:
        super().__init__()
        self._bar = bar

    def write(self, text: str) -> int:
        self._bar.set_postfix_str(text.strip().rpartition(": ")[2], refresh=False)
        self._bar.update(0)
        return len(text)
