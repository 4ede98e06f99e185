"""`embedgrid export`."""

import shlex
from argparse import Namespace
from pathlib import Path
from typing import Any

from embedgrid.commands.options import add_allow_option, add_command


def add_commands(commands: Any) -> None:
    export = add_command(commands, "export", _export, "write a saved model as a small package that pip can install")
    export.add_argument("model", type=Path, help="a saved model's folder, such as models/imdb")
    export.add_argument("folder", metavar="DIR", type=Path, help="a new folder, or an earlier export")
    export.add_argument("--name", help="the package is called NAME_model (default: after DIR)")
    add_allow_option(export)


def _export(options: Namespace) -> None:
    from embedgrid.inference.export import export_model

    folder = options.folder.expanduser()
    package = export_model(options.model.expanduser(), folder, options.name, options.allow)
    # Given a bare name, pip would look for a package of that name on the internet.
    path = folder.as_posix() if folder.is_absolute() else f"./{folder.as_posix()}"
    print(f"Install: pip install {shlex.quote(path)}")
    print(f"Use:     import {package}; {package}.load().predict(texts)")
