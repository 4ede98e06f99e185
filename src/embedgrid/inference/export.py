"""A saved model as a project that pip can install, with only the libraries that it needs."""

import json
import re
from pathlib import Path

from embedgrid.inference.portable_code import portable_code
from embedgrid.inference.requirements import libraries_of, requirement_lines
from embedgrid.inference.saving import load_model
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import file_digest, replacing
from embedgrid.storage.allowed import Allowed
from embedgrid.storage.files import MANIFEST, component_ids, copy_files

_MARK = "# Written by `embedgrid export`."
# A scikit-learn classifier may hold classes from these packages, as its bundle installs them anyway.
_INSTALLED_WITH_SCIKIT_LEARN = ("builtins", "numpy", "scipy", "sklearn")

_PROJECT = """{mark}

[build-system]
requires = ["flit_core>=3.2,<5"]
build-backend = "flit_core.buildapi"

[project]
name = "{package}"
version = "1+{digest}"
description = "A text classifier, trained with embedgrid"
requires-python = ">=3.11,<3.14"
classifiers = ["Private :: Do Not Upload"]
dependencies = {dependencies}
"""
_MODULE = '''"""A text classifier, trained with embedgrid: `{package}.load().predict(texts)`."""

from pathlib import Path

from {package}._embedgrid.inference.saving import load_model
from {package}._embedgrid.inference.text_model import TextModel
from {package}._embedgrid.runtime.errors import InputError

__all__ = ["InputError", "load"]


def load() -> TextModel:
    """Open the model. Do this once, and keep it."""
    return load_model(Path(__file__).with_name("model"), allow={allow!r})
'''
_README = """# {package}

A text classifier, trained with embedgrid. In this folder, run:

```
pip install .                       # or, for the very versions that it was exported with:
pip install . -c constraints.txt
```

```python
import {package}

model = {package}.load()
model.predict({example!r})
model.predict_proba({example!r})  # a column for each of model.classes
```
"""


def export_model(source: Path, folder: Path, name: str | None = None, allow: Allowed = ()) -> str:
    """Write the bundle into `folder`, or bring the one there up to date. Returns the name to import."""
    package = _package_name(name, folder)
    _require_free(folder)
    model = load_model(source, allow)
    outside_classes = model.outside_classes()
    for path in outside_classes:
        if path.partition(".")[0] not in _INSTALLED_WITH_SCIKIT_LEARN:
            raise InputError(
                f"the model needs {path}, which a bundle cannot carry; "
                "copy the model's folder, and install embedgrid and that class's code beside it"
            )
    libraries = libraries_of(component_ids(source))
    example = {column.name: ["..."] for column in model.columns} if len(model.columns) > 1 else ["Some text"]
    dependencies = json.dumps(requirement_lines(libraries, pinned=False), indent=4)
    digest = file_digest(source / MANIFEST)
    documents = {
        "pyproject.toml": _PROJECT.format(mark=_MARK, package=package, digest=digest, dependencies=dependencies),
        "constraints.txt": "".join(f"{line}\n" for line in requirement_lines(libraries, pinned=True)),
        "README.md": _README.format(package=package, example=example),
    }
    for file_name, text in documents.items():
        with replacing(folder / file_name) as draft:
            draft.write_bytes(text.encode())
    with replacing(folder / package) as draft:
        copy_files(source, draft / "model")
        (draft / "__init__.py").write_bytes(_MODULE.format(package=package, allow=outside_classes).encode())
        for path, content in portable_code(f"{package}._embedgrid").items():
            target = draft / Path(path).relative_to(package)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
    return package


def _package_name(name: str | None, folder: Path) -> str:
    """It ends in `_model`, so that a folder called `email` or `requests` hides no library."""
    words = re.findall(r"[a-z0-9]+", (name or folder.resolve().name).lower())
    if not words:
        raise InputError(f"{name or folder} cannot name a Python package; pass --name with Latin letters")
    words = ["text"] * (words == ["model"] or words[0][0].isdigit()) + words
    return "_".join(words).removesuffix("_model") + "_model"


def _require_free(folder: Path) -> None:
    project = folder / "pyproject.toml"
    is_bundle = project.is_file() and project.read_bytes().startswith(_MARK.encode())
    if folder.exists() and not is_bundle and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} exists, and is neither empty nor an earlier export; name a new folder")
