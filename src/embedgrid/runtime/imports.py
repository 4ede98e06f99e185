"""Where the user's own modules are found."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def importing_from(study: Path) -> Iterator[None]:
    """Also look in the working directory, in the study and beside it. Installed packages come first."""
    study = study.absolute()
    added = [str(folder) for folder in (Path.cwd(), study, study.parent) if str(folder) not in sys.path]
    sys.path += added
    try:
        yield
    finally:
        for folder in added:
            sys.path.remove(folder)
