import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def corpora_environment(shared_data, nltk_data, tmp_path_factory):
    """The variables that let scikit-learn and NLTK find their data with no download."""
    folder = tmp_path_factory.mktemp("corpora")
    subprocess.run([sys.executable, shared_data / "seed-newsgroups", folder / "sklearn"], check=True)
    return {"SCIKIT_LEARN_DATA": str(folder / "sklearn"), "NLTK_DATA": str(nltk_data)}
