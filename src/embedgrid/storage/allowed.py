"""Classes from outside the package. Importing one runs its code, so loading needs the caller's permission."""

import os
from collections.abc import Iterable
from typing import Any

from embedgrid.runtime.errors import InputError

Allowed = Iterable[str | type]


def class_path(kind: Any) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def require_allowed(paths: Iterable[str], allow: Allowed) -> None:
    """`allow` and EMBEDGRID_ALLOW list classes, or whole modules and packages."""
    given = [allow] if isinstance(allow, str | type) else allow
    names = [each if isinstance(each, str) else class_path(each) for each in given]
    names += filter(None, os.environ.get("EMBEDGRID_ALLOW", "").replace(" ", "").split(","))
    refused = [path for path in paths if not any(f"{path}.".startswith(f"{name}.") for name in names)]
    if refused:
        raise InputError(
            f"the model needs {', '.join(refused)}, which embedgrid imports only if you trust it: "
            f"pass {' '.join(f'--allow {path}' for path in refused)}, or allow={refused} in Python"
        )
