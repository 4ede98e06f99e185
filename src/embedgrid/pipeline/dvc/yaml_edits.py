"""Changing a study's YAML files without losing their comments."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from embedgrid.runtime.folders import replacing


def read_with_comments(path: Path) -> Any:
    return _yaml().load(path.read_bytes())


@contextmanager
def editing(path: Path) -> Iterator[Any]:
    """Yield the file's content, and write it back if that changes the file."""
    content, written = read_with_comments(path), BytesIO()
    before = repr(content)
    yield content
    if repr(content) != before:
        _yaml().dump(content, written)
        with replacing(path) as draft:
            draft.write_bytes(written.getvalue())


def escaped(value: Any) -> Any:
    """Quoted, so that a column named `no` stays text; escaped, so that Hydra expands no ${...} in it."""
    if isinstance(value, list):
        return [escaped(item) for item in value]
    return DoubleQuotedScalarString(re.sub(r"(\\*)\$\{", r"\1\1\\${", value)) if isinstance(value, str) else value


def unescaped(value: Any) -> Any:
    if isinstance(value, list):
        return [unescaped(item) for item in value]
    return re.sub(r"(\\*)\1\\\$\{", r"\1${", value) if isinstance(value, str) else value


def _yaml() -> YAML:
    yaml = YAML()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width, yaml.preserve_quotes = 1000, True
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    return yaml
