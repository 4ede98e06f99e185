"""embedgrid's own code for predicting, under another name, so that it can travel with a model."""

import re
from pathlib import Path

# This package and all that it may import.
_PACKAGES = ("inference", "models", "tasks", "features", "vectors", "text", "corpora", "storage", "runtime")
_OWN_IMPORT = re.compile(r"^( *from )embedgrid(?=\.)", re.MULTILINE)
_ROOT = Path(__file__).parents[1]


def portable_code(package: str) -> dict[str, bytes]:
    """The source files, by their paths. As `package`, they cannot clash with embedgrid or with another such copy."""
    sources = {"__init__.py": '"""A copy of the part of embedgrid that loads a model and predicts with it."""\n'}
    for path in (path for name in _PACKAGES for path in sorted((_ROOT / name).rglob("*.py"))):
        sources[path.relative_to(_ROOT).as_posix()] = _OWN_IMPORT.sub(rf"\g<1>{package}", path.read_text("utf-8"))
    return {f"{package.replace('.', '/')}/{name}": source.encode() for name, source in sources.items()}
