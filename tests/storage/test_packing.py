import json

import numpy as np
import pytest
from families import training_of
from scipy.sparse import random_array

from embedgrid.models.nbsvm import NbSvm
from embedgrid.models.planes import Plane, rounded
from embedgrid.storage.files import pack, unpack
from embedgrid.storage.packing import packed, unpacked
from embedgrid.text.vocabulary import Vocabulary


def size_of(component):
    return sum(map(len, pack(component).values()))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "int32", "int64", "uint64", "float16", "float64"])
@pytest.mark.parametrize("pattern", ["rising", "few values", "transposed", "noise"])
def test_any_array_comes_back_bit_for_bit(dtype, pattern):
    chance = np.random.default_rng(0)
    noise = np.frombuffer(chance.bytes(160_000), "uint8" if dtype == "bool" else dtype)[:20_000].astype(dtype)
    few = chance.choice(noise[:5], 20_000)
    arrays = {"rising": np.arange(20_000).astype(dtype), "few values": few, "transposed": few.reshape(4, -1).T}
    array = arrays.get(pattern, noise)
    restored = unpack(pack(Plane(array, np.zeros(1))), ()).coefficients
    assert (restored.dtype, restored.shape, restored.tobytes()) == (array.dtype, array.shape, array.tobytes())


def test_sorted_keys_shrink_and_word_vectors_are_left_alone():
    chance = np.random.default_rng(0)
    keys = chance.integers(1, 1000, 50_000).cumsum()
    assert len(packed(keys)[0]) < keys.nbytes / 4
    assert packed(chance.normal(size=(500, 100)).astype(np.float32)) is None


def test_a_long_list_of_any_words_comes_back():
    words = [f"word{number}" for number in range(6000)] + ["", "a\nb", "\0", "好", "\ud800"]
    assert unpack(pack(Vocabulary(words)), ()).words == words
    assert size_of(Vocabulary(words)) < len(json.dumps(words)) / 2


@pytest.mark.parametrize("change", [{"shape": [10**12]}, {"shape": [-1]}, {"dtype": "O"}, {"dtype": "U2"}])
def test_a_wrong_description_is_refused(change):
    content, description = packed(np.arange(10_000))
    with pytest.raises(ValueError):
        unpacked(content, **description | change)


def test_rounding_gives_the_nearest_bfloat16():
    import ml_dtypes

    chance = np.random.default_rng(0)
    weights = (chance.normal(size=20_000) * 10.0 ** chance.integers(-9, 9, 20_000)).astype(np.float32)
    assert np.array_equal(rounded(weights), weights.astype(ml_dtypes.bfloat16).astype(np.float32))
    assert np.array_equal(rounded(weights[:300]), weights[:300])


def test_a_compacted_model_is_smaller_and_scores_almost_the_same():
    matrix = random_array((200, 12_000), density=0.02, format="csr", dtype=np.float32, rng=0)
    model = NbSvm(C=1.0)
    model.fit(matrix, training_of(np.arange(200) % 3))
    exact, compact = model.scores(matrix), model.compacted()
    np.testing.assert_allclose(compact.scores(matrix), exact, atol=5e-3)
    assert np.array_equal(model.scores(matrix), exact)
    assert size_of(compact) < 0.55 * size_of(model)
