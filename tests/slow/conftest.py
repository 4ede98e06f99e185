import shutil
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def corpora_environment(shared_data, tmp_path_factory):
    """The variables that let scikit-learn and NLTK find their data with no download."""
    folder = tmp_path_factory.mktemp("corpora")
    subprocess.run([sys.executable, shared_data / "seed-newsgroups", folder / "sklearn"], check=True)
    shutil.copytree(shared_data / "nltk_data", folder / "nltk")
    for path in [folder / "nltk", *(folder / "nltk").rglob("*")]:
        path.chmod(0o700)
    return {"SCIKIT_LEARN_DATA": str(folder / "sklearn"), "NLTK_DATA": str(folder / "nltk")}
