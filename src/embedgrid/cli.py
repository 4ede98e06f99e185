"""The command line: it hands over to a command, and turns an error into one line."""

import argparse
import io
import os
import sys

from embedgrid.commands import compare, export, models, studies
from embedgrid.runtime.errors import InputError

_INTERRUPTED = 130


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A label must not stop a run in an ASCII locale.
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        if sys.argv[1:2] == ["run"]:
            sys.exit(studies.run(sys.argv[2:]))
        options = _parser().parse_args()
        sys.exit(options.command(options))
    except BrokenPipeError:
        os._exit(1)  # As after `| head`. Exiting normally would flush, and fail again.
    except (InputError, OSError) as error:
        sys.exit(f"embedgrid: {error}")
    except KeyboardInterrupt:
        print("embedgrid: interrupted; finished work is kept", file=sys.stderr, flush=True)
        os._exit(_INTERRUPTED)  # Exiting normally would wait for the folds that are still running.


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "embedgrid", description="Which cheap text classifier should I use on this data, and how sure can I be?"
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for group in (compare, models, export, studies):
        group.add_commands(commands)
    return parser
