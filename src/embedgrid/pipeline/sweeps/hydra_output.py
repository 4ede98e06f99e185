"""Keep the passwords and signatures in URLs out of what Hydra prints and writes."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import yaml
from omegaconf import DictConfig, OmegaConf

from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import replacing
from embedgrid.runtime.secrets import without_secrets

# Hydra would write each job's settings as they are, so `save_settings` writes them instead.
NO_SETTINGS_FOLDER = "hydra.output_subdir=null"
_PRINTING_FLAGS = ("--cfg", "-c", "--info", "-i")


@contextmanager
def hiding_secrets(arguments: list[str]) -> Iterator[None]:
    """Covers log messages, errors, and the settings that Hydra's own flags print."""
    make_record = logging.getLogRecordFactory()

    def make_public_record(*values: Any, **options: Any) -> logging.LogRecord:
        record = make_record(*values, **options)
        record.msg, record.args = without_secrets(record.getMessage()), ()
        return record

    logging.setLogRecordFactory(make_public_record)
    try:
        if any(argument.partition("=")[0] in _PRINTING_FLAGS for argument in arguments):
            with redirect_stdout(io.StringIO()) as printed:
                yield
            print(without_secrets(printed.getvalue()), end="")
        else:
            yield
    except InputError as error:
        raise InputError(without_secrets(str(error))) from None
    finally:
        logging.setLogRecordFactory(make_record)


def save_settings(config: DictConfig, hydra: Any) -> None:
    folder = Path(hydra.runtime.output_dir) / ".hydra"
    _write(folder / "config.yaml", OmegaConf.to_container(config))
    _write(folder / "overrides.yaml", OmegaConf.to_container(hydra.overrides.task))


def clean_sweep_files(sweep: Path) -> None:
    """No setting keeps a sweeper from writing these."""
    for path in (sweep / "multirun.yaml", sweep / "optimization_results.yaml"):
        if path.is_file() and without_secrets(settings := yaml.safe_load(path.read_bytes())) != settings:
            _write(path, settings)


def _write(path: Path, settings: Any) -> None:
    with replacing(path) as draft:
        draft.write_bytes(yaml.safe_dump(without_secrets(settings), sort_keys=False, encoding="utf-8"))
