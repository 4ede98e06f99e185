import pytest
from studies import make_study
from sweeps import GRID, outcomes, sweep


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path)


@pytest.fixture(scope="session")
def serial(tmp_path_factory):
    """What every launcher must give."""
    study = make_study(tmp_path_factory.mktemp("serial"))
    sweep(study, *GRID)
    assert len(outcomes(study)) == 4
    return outcomes(study)
