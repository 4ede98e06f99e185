"""What MLflow needs to build an environment of its own for a saved model: requirements, and the code to predict."""

import io
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import xxhash

from embedgrid.inference.portable_code import portable_code
from embedgrid.inference.requirements import libraries_of, requirement_lines
from embedgrid.storage.ids import OUTSIDE

CODE, REQUIREMENTS = "embedgrid-code.zip", "requirements.txt"
_TO_SERVE = ("mlflow-skinny", "pandas")


@dataclass(frozen=True)
class ModelEnvironment:
    flavor: dict[str, str]  # Entries of the python_function flavor.
    files: dict[str, bytes]


def model_environment(folder: Path) -> ModelEnvironment:
    """It never requires embedgrid: that is on no index, so pip would fetch whatever a stranger publishes as such."""
    from embedgrid.storage.files import component_ids

    ids = component_ids(folder)
    lines = requirement_lines([*libraries_of(ids), *_TO_SERVE], pinned=True)
    files = {REQUIREMENTS: "".join(f"{line}\n" for line in lines).encode()}
    if any(name.startswith(OUTSIDE) for name in ids):
        # A user's own component imports embedgrid itself, so it runs only where that is installed.
        return ModelEnvironment({"loader_module": "embedgrid.inference.mlflow_loader"}, files)
    # One process can load models that different versions wrote.
    package = "embedgrid_" + xxhash.xxh3_64_hexdigest(b"".join(portable_code("embedgrid").values()))
    flavor = {"loader_module": f"{package}.inference.mlflow_loader", "code": CODE}
    return ModelEnvironment(flavor, files | {CODE: _zipped(portable_code(package))})


def _zipped(files: dict[str, bytes]) -> bytes:
    """Python imports from a zip file as from a folder. With no dates in it, the same code gives the same bytes."""
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, source in files.items():
            archive.writestr(ZipInfo(name), source, ZIP_DEFLATED)
    return content.getvalue()
