import gzip
import random
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from gensim.test.utils import datapath

from embedgrid.runtime.errors import InputError
from embedgrid.vectors.formats import text, word2vec
from embedgrid.vectors.loading import load_vectors

PLAIN = b"the 0.5 -1 2e-2\ncat 3 4 5\n"
MATRIX = np.array([[0.5, -1, 0.02], [3, 4, 5]], np.float32)


def binary(words, matrix, row_end=b""):
    rows = [word + b" " + row.tobytes() + row_end for word, row in zip(words, matrix, strict=True)]
    return b"%d %d\n" % matrix.shape + b"".join(rows)


def sample(name):
    return Path(datapath(name)).read_bytes()


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "vectors").write_bytes(content)
        return load_vectors(tmp_path / "vectors")

    return load


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("test_glove.txt", {"no_header": True}),
        ("euclidean_vectors.bin", {"binary": True}),
        ("high_precision.kv.bin", {"binary": True}),
        ("high_precision.kv.txt", {}),
        ("word2vec_pre_kv_c", {}),
        ("crime-and-punishment.vec", {}),
        ("lee_fasttext.vec", {}),
        ("pang_lee_polarity_fasttext.vec", {"unicode_errors": "backslashreplace"}),
    ],
)
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_tables_equal_gensims(name, options):
    expected = KeyedVectors.load_word2vec_format(datapath(name), **options)
    for table in load_vectors(datapath(name)), load_vectors(expected):
        assert table.words == expected.index_to_key
        np.testing.assert_array_equal(table.matrix, expected.vectors)


@pytest.mark.parametrize(
    "name",
    ["crime-and-punishment", "toy-model", "lee_fasttext", "lee_fasttext_new", "non_ascii_fasttext", "cp852_fasttext"],
)
def test_fasttext_models_equal_gensims_on_unknown_words_too(name):
    expected = load_facebook_vectors(datapath(f"{name}.bin"))
    words = [*expected.index_to_key, "unheardof", "наказаниями", "žluťoučký", "日本語", "🙂x"]
    for table in load_vectors(datapath(f"{name}.bin")), load_vectors(expected):
        assert table.words == expected.index_to_key
        np.testing.assert_allclose(table.lookup(words)[0], expected[words], atol=1e-5)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.rstrip(),
        PLAIN.replace(b"\n", b" \n"),
        PLAIN.replace(b"\n", b" \r\n"),
        PLAIN.replace(b"\n", b"\r\n"),
        PLAIN.replace(b"\n", b"\n\n"),
        PLAIN.replace(b" ", b"\t"),
        PLAIN.replace(b" ", b"  "),
        b"\xef\xbb\xbf" + PLAIN,
        b"\xef\xbb\xbf2 3\r\n" + PLAIN,
        gzip.compress(b"2 3\n" + PLAIN, mtime=0),
        binary([b"the", b"cat"], MATRIX),
        binary([b"the", b"cat"], MATRIX, b"\n"),
        gzip.compress(binary([b"the", b"cat"], MATRIX), mtime=0),
        PLAIN + b"the 7 8 9\n",
        binary([b"the", b"the", b"cat"], MATRIX[[0, 1, 1]]),
    ],
)
def test_every_spelling_gives_the_same_table(load, content):
    table = load(content)
    assert table.words == ["the", "cat"]
    np.testing.assert_array_equal(table.matrix, MATRIX)


@pytest.mark.parametrize(
    "word", [". . .", "at name@example.com", ".\xa0.", "\x85", "\u2028", '"', "#", "null", "nan", "1999", "x^2", ""]
)
def test_odd_words_stay_as_they_are(load, word):
    row = f"{word} 6 7 8\n".encode()
    assert load(PLAIN + row).words == ["the", "cat", word]
    assert load(b"3 3\n" + row + PLAIN).words == [word, "the", "cat"]


def test_broken_utf8_words_stay_distinct(load):
    assert load(b"a\xff 1 2\na\xfe 3 4\n").words == ["a\\xff", "a\\xfe"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PLAIN + b"dog 1 2\n", r"row 3 \(line 3\) has 2 numbers instead of 3"),
        (PLAIN + b"dog 1\n", "row 3 .* has 1 numbers"),
        (b"3 3\n" + PLAIN + b"dog 1 2 3 4\n", r"row 3 \(line 4\) has 4 numbers"),
        (PLAIN.replace(b"\n", b" \n") + b"dog 1 2 3 4\n", "row 3 .* has 4 numbers"),
        (b"2 4\n" + PLAIN, "row 1 .* has 3 numbers instead of 4"),
        (PLAIN + b"dog 1 x 3\n", "row 3 .* has 'x'"),
        (PLAIN + b"dog 1 nan 3\n", "row 3 .* finite"),
        (PLAIN + b"dog 1 1e99 3\n", "row 3 .* finite"),
        (b"5 3\n" + PLAIN, "ends after row 2, but its header promises 5"),
        (b"1 3\n" + PLAIN, "row 2 is more than the 1"),
        (b"999999999999 3\n" + PLAIN, "ends after row 2"),
        (b"2 999999999999\n" + PLAIN, "numbers per word"),
        (binary([b"the", b"cat"], MATRIX)[:-2], "middle of row 2"),
        (gzip.compress(PLAIN, mtime=0)[:-9], "cut short"),
        (b"", "empty"),
        (PLAIN.replace(b"\n", b"\r"), "row 1 .* carriage return"),
        (PLAIN + b"dog 1 2 3cow 4 5 6\n", "row 3 .* more than one row"),
        (b"0 3\n", "no rows"),
        (PLAIN.decode().encode("utf-16"), "UTF-16"),
        (b"<html>Not found</html>", "row 1 is not a word followed by numbers"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place(load, content, cause):
    with pytest.raises(InputError, match=cause):
        load(content)


def test_rows_survive_the_cuts_between_blocks(load, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 700)
    monkeypatch.setattr(word2vec, "BLOCK_BYTES", 7)
    matrix = np.random.default_rng(0).normal(size=(300, 4)).astype(np.float32)
    words = [f"w{row}".encode() for row in range(300)]
    lines = [b" ".join([word, *row.astype(bytes)]) + b"\n" for word, row in zip(words, matrix, strict=True)]
    lines[100] += b"\n"
    for content in b"".join(lines), binary(words, matrix, b"\n"):
        np.testing.assert_array_equal(load(content).matrix, matrix)
    with pytest.raises(InputError, match=r"row 301 \(line 302\)"):
        load(b"".join(lines) + b"short 1\n")


def test_a_zip_with_several_tables_asks_which(tmp_path):
    with zipfile.ZipFile(tmp_path / "set.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.md", "Vectors")
        archive.writestr("set/3d.txt", PLAIN)
    assert load_vectors(tmp_path / "set.zip").dim == 3
    with zipfile.ZipFile(tmp_path / "set.zip", "a") as archive:
        archive.writestr("set/model.bin", sample("toy-model.bin"))
    with pytest.raises(InputError, match=r"member.*3d\.txt.*model\.bin"):
        load_vectors(tmp_path / "set.zip")
    assert [load_vectors(tmp_path / "set.zip", member=name).dim for name in ("3d.txt", "set/model.bin")] == [3, 5]


def test_heads_of_published_files(shared_data):
    folder = shared_data / "vector-samples"
    assert load_vectors(folder / "glove.840B.300d.zip").matrix.shape == (100, 300)
    assert load_vectors(folder / "glove.6B.zip", member="glove.6B.100d.txt").dim == 100
    assert ".\xa0.\xa0." in load_vectors(folder / "nbsp.glove.txt").words
    with pytest.raises(InputError, match="promises 2,519,370"):
        load_vectors(folder / "wiki.en.vec")


def mutate(content, rng):
    place = rng.randrange(min(len(content), rng.choice([16, 100, 10**6])))
    noise = rng.choice([b"\xff\xff\xff\x7f", b"\xff" * 4, b"\0" * 4, b"999999999", b" ", b"\n", rng.randbytes(2)])
    before, after = content[:place], content[place:]
    return rng.choice([before, before + noise + after, before + noise + after[len(noise) :], before + after[3:]])


@pytest.mark.parametrize(
    "rounds",
    [
        pytest.param(200, marks=pytest.mark.timeout(60)),
        pytest.param(5000, marks=[pytest.mark.slow, pytest.mark.timeout(600)]),
    ],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_mutated_file_loads_or_is_refused_in_little_memory(load, tmp_path, rounds):
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo("vectors.txt"), PLAIN, zipfile.ZIP_DEFLATED)
    originals = [PLAIN, b"2 3\n" + PLAIN, binary([b"the", b"cat"], MATRIX), gzip.compress(PLAIN, mtime=0)]
    originals += [(tmp_path / "set.zip").read_bytes(), sample("toy-model.bin"), sample("cp852_fasttext.bin")]
    for original in originals:
        load(original)  # Imports must not count as memory.
    rng, refused = random.Random(0), 0
    tracemalloc.start()
    try:
        for _ in range(rounds):
            try:
                assert np.isfinite(load(mutate(rng.choice(originals), rng)).lookup(["the", "unheard"])[0]).all()
            except InputError as error:
                assert "\n" not in str(error)
                refused += 1
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()
    assert 0 < refused < rounds


@pytest.mark.timeout(60)
@pytest.mark.parametrize("start", [b"", b"a 1 2\n", b"2 2\n\x01\x02"])
def test_an_endless_line_is_refused(load, start):
    with pytest.raises(InputError):
        load(gzip.compress(start + b"x" * 20_000_000, 1))
