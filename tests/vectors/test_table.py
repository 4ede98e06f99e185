import copy
import os
import pickle

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from embedgrid.runtime.errors import InputError
from embedgrid.text.tokens import Tokens
from embedgrid.vectors.coverage import coverage
from embedgrid.vectors.loading import load_vectors
from embedgrid.vectors.table import WordVectors


@pytest.fixture
def table():
    return WordVectors(["Good", "good", "Paris", "PARIS", "é\u2028"], np.arange(1, 11).reshape(5, 2))


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setenv("EMBEDGRID_CACHE", str(tmp_path / "cache"))
    (tmp_path / "vectors.txt").write_bytes(b"a 1 2\nb 3 4\n")
    return tmp_path / "vectors.txt"


def test_the_typed_case_wins_then_the_most_common_one(table):
    vectors, found = table.lookup(["good", "Good", "GOOD", "paris", "PARIS", "absent", "\ud800"])
    assert vectors[:, 0].tolist() == [3, 1, 3, 5, 7, 0, 0]
    assert found.tolist() == [True] * 5 + [False] * 2


@pytest.mark.parametrize("name", ["crime-and-punishment.bin", "lee_fasttext.vec"])
@pytest.mark.parametrize("common", [0, 20, 10**6])
def test_batches_and_subsets_change_no_answer(name, common):
    table = load_vectors(datapath(name))
    words = np.random.default_rng(common).choice(table.words, 30).tolist()
    words += [change(word) for word in words for change in (str.lower, str.upper, "{}zq".format)] + [""]
    vectors, found = table.lookup(words)
    np.testing.assert_array_equal(vectors, [table.lookup([word])[0][0] for word in words])
    subset = table.subset(words, common)
    np.testing.assert_array_equal(subset.lookup(words)[0], vectors)
    np.testing.assert_array_equal(subset.lookup(words)[1], found)
    assert subset.words[: min(common, len(table))] == table.words[:common]


def test_neighbours_equal_gensims():
    keyed = KeyedVectors.load_word2vec_format(datapath("euclidean_vectors.bin"), binary=True)
    assert dict(load_vectors(keyed).neighbours("war", 5)) == pytest.approx(
        dict(keyed.most_similar("war", topn=5)), 1e-5
    )
    with pytest.raises(InputError, match="no vector for 'zzz'"):
        load_vectors(keyed).neighbours("zzz", 5)


def test_a_saved_table_is_shared_not_copied(tmp_path):
    table = load_vectors(datapath("lee_fasttext.bin"))
    table.save(tmp_path)
    loaded = load_vectors(tmp_path)
    loaded.save(tmp_path)
    assert copy.deepcopy(loaded) is loaded
    assert len(pickle.dumps(loaded)) < 500
    for other in loaded, pickle.loads(pickle.dumps(loaded)):
        assert other.words == table.words
        np.testing.assert_array_equal(other.lookup(["the", "unheard"])[0], table.lookup(["the", "unheard"])[0])


def test_a_cut_or_newer_saved_table_is_refused(table, tmp_path):
    table.save(tmp_path)
    for file in tmp_path.iterdir():
        content = file.read_bytes()
        file.write_bytes(content[:-8])
        with pytest.raises(InputError, match="cannot be read"):
            WordVectors.load(tmp_path)
        file.write_bytes(content)
    layout = tmp_path / "table.json"
    layout.write_bytes(layout.read_bytes().replace(b'"format": 1', b'"format": 2'))
    with pytest.raises(InputError, match="format 2"):
        WordVectors.load(tmp_path)


def test_coverage_counts_tokens_and_words(table):
    tokens = Tokens(np.array([1, 1, 2, 0], np.int32), np.array([0, 4]), ["absent", "good", "paris", "unused"])
    assert coverage(table, tokens) == {"tokens": 3 / 4, "words": 2 / 3}


def test_a_file_is_converted_once(source, tmp_path):
    load_vectors(source)
    (matrix,) = tmp_path.rglob("matrix.f32")
    os.utime(matrix, (0, 0))
    assert load_vectors(source).words == ["a", "b"]
    assert matrix.stat().st_mtime == 0


def test_an_edit_that_keeps_size_and_date_is_seen(source, tmp_path):
    load_vectors(source)
    before = source.stat()
    source.write_bytes(b"a 1 2\nb 3 5\n")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert load_vectors(source).matrix[1, 1] == 5
    assert len(list(tmp_path.rglob("matrix.f32"))) == 1


@pytest.mark.parametrize("damage", [lambda data: data[:-4], lambda data: data[::-1], None])
def test_a_damaged_store_heals(source, tmp_path, damage):
    load_vectors(source)
    for file in list(next(tmp_path.rglob("matrix.f32")).parent.iterdir()):
        if damage:
            file.write_bytes(damage(file.read_bytes()))
        else:
            file.unlink()
        table = load_vectors(source)
        assert (table.words, table.lookup(["a", "b"])[0].tolist()) == (["a", "b"], [[1, 2], [3, 4]])


def test_what_is_no_vector_file_is_refused(tmp_path):
    for source, cause in (tmp_path / "absent", "glove_6b"), (tmp_path, "Cannot open"), (3, "holds no vectors"):
        with pytest.raises(InputError, match=cause):
            load_vectors(source)
