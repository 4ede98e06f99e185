"""Opening a saved model."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from embedgrid.inference.text_model import TextModel
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.imports import importing_from
from embedgrid.storage.allowed import Allowed
from embedgrid.storage.files import MANIFEST, read_files, unpack


def load_model(folder: str | PathLike[str], allow: Allowed = ()) -> TextModel:
    """Open a saved model. This runs no code from its files.

    A model of your own needs classes from outside embedgrid. Name those that you trust in `allow`.
    """
    return read_model(Path(folder).expanduser(), allow if isinstance(allow, str | type) else list(allow))


def read_model(folder: Path, allow: Allowed, shared: Sequence[Path] = ()) -> TextModel:
    """Inside a study, the files that several models hold lie in the `shared` folders."""
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a saved model, as it has no {MANIFEST}; name a folder such as models/imdb")
    home = folder.absolute().parent
    try:
        with importing_from(home.parent if home.name == "models" else Path()):
            return _checked(unpack(read_files(folder, shared), allow))
    except InputError:
        raise
    except ImportError as error:
        raise InputError(
            f"the model in {folder} needs {error.name}; install it, or run this from its folder"
        ) from error
    except Exception as error:  # The files are anyone's, so any failure to make sense of them is bad input.
        reason = (str(error) or type(error).__name__).splitlines()[0][:200]
        raise InputError(f"the model in {folder} is damaged ({reason}); restore it, or run its study again") from error


def _checked(model: object) -> TextModel:
    """Parts that do not fit together fail here, not in the middle of someone's file."""
    if not isinstance(model, TextModel):
        raise ValueError("it holds only a part of a model")
    example = {column.name or "text": ["1"] for column in model.columns}
    if model.predict_proba(example).shape != (1, len(model.classes)) or len(model.predict(example)) != 1:
        raise ValueError("its classes do not match its scores")
    return model
