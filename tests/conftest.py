import os
import shutil
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[1]


@pytest.fixture(scope="session", autouse=True)
def private_user_cache(tmp_path_factory):
    os.environ["EMBEDGRID_CACHE"] = str(tmp_path_factory.mktemp("user-cache"))


@pytest.fixture(scope="session")
def shared_data():
    """A folder with copies of the real corpora: see docs/development.md."""
    folder = Path(os.environ.get("EMBEDGRID_TEST_DATA", REPOSITORY.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"no real corpora at {folder}")
    return folder


@pytest.fixture(scope="session")
def nltk_data(shared_data, tmp_path_factory):
    """A private copy: NLTK refuses a folder that others can write to."""
    folder = shutil.copytree(shared_data / "nltk_data", tmp_path_factory.mktemp("nltk") / "data")
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o700)
    return folder
