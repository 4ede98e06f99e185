import numpy as np
import pytest

from embedgrid.text.key_table import KeyTable


@pytest.mark.parametrize("size", [0, 1, 2, 7, 1023, 30_000])
@pytest.mark.parametrize("asked", [50, 20_000])
@pytest.mark.parametrize("step", [1, 50_021, 2**40])
def test_it_finds_what_a_dict_finds(size, asked, step):
    chance = np.random.default_rng(size)
    keys = np.sort(chance.choice(3 * size + 5, size, replace=False)) * step
    wanted = chance.integers(0, 3 * size + 5, asked) * step
    positions = {key: position for position, key in enumerate(keys.tolist())}
    assert KeyTable(keys).find(wanted).tolist() == [positions.get(key, -1) for key in wanted.tolist()]
