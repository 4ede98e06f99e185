import hashlib
import os
import subprocess
import sys
import threading
from collections import Counter
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest
import yaml
from hydra.utils import get_class
from sklearn.linear_model import RidgeClassifier

from embedgrid.runtime.errors import InputError
from embedgrid.text.tokens import Tokens
from embedgrid.vectors.published import PUBLISHED
from embedgrid.vectors.training import cooccurrence

CONFIGS = Path(__file__).parents[2] / "conf" / "embedding"
LOCAL = ["word2vec_local", "glove_local", "fasttext_local"]


def source(name, **overrides):
    settings = yaml.safe_load((CONFIGS / f"{name}.yaml").read_bytes()) | overrides
    return get_class(settings.pop("_target_"))(**settings)


def as_tokens(texts):
    words = sorted({word for text in texts for word in text})
    places = {word: place for place, word in enumerate(words)}
    ids = np.array([places[word] for text in texts for word in text], np.int32)
    return Tokens(ids, np.cumsum([0, *map(len, texts)]), words)


def mean_vectors(vectors, texts):
    return np.array([vectors.lookup(text)[0].mean(axis=0) for text in texts])


@pytest.fixture(scope="module")
def topics():
    """40 short texts in four topics. Each topic has eight words, whose spelling says nothing about it."""
    rng = np.random.default_rng(0)
    *own, shared = np.array([rng.bytes(3).hex() for _ in range(40)]).reshape(5, 8).tolist()
    return own, [rng.choice(own[text % 4] * 3 + shared, 12).tolist() for text in range(40)]


@pytest.mark.parametrize("name", LOCAL)
def test_forty_short_texts_are_enough_to_learn_topics(name, topics):
    own, texts = topics
    vectors = source(name).build(as_tokens(texts), seed=0)
    is_on_topic = [vectors.neighbours(word, 1)[0][0] in topic for topic in own for word in topic]
    assert np.mean(is_on_topic) > 0.6  # Chance is 0.18.
    model = RidgeClassifier(0.01).fit(mean_vectors(vectors, texts), np.arange(40) % 4)
    assert model.score(mean_vectors(vectors, [topic[:3] for topic in own]), range(4)) == 1


@pytest.mark.parametrize("name", LOCAL)
def test_degenerate_corpora(name):
    for texts in [["alone"]], [[], ["a"], [], ["b", "a"], []], [["a", "b"] * 5100]:
        vectors, found = source(name, dim=4, window=1).build(as_tokens(texts), seed=0).lookup(as_tokens(texts).words)
        assert found.all() and np.isfinite(vectors).all()
    with pytest.raises(InputError, match="no words"):
        source(name).build(as_tokens([[], []]), seed=0)


def test_local_fasttext_knows_unseen_words(topics):
    own, texts = topics
    vectors = source("fasttext_local").build(as_tokens(texts), seed=0)
    assert vectors.neighbours(own[0][0] + "s", 1)[0][0] in own[0]


def test_training_is_the_same_for_any_hash_seed_and_core_count(tmp_path):
    as_tokens(np.random.default_rng(0).zipf(1.3, (40, 30)).astype(str).tolist()).save(tmp_path)
    script = """
import hashlib, pathlib, sys
from embedgrid.text.tokens import Tokens
from embedgrid.vectors.training import glove, skipgram
for source in glove.LocalGlove(), skipgram.LocalWord2Vec(dim=8, window=1), skipgram.LocalFastText(dim=8, window=1):
    for seed in 0, 1:
        print(hashlib.md5(source.build(Tokens.load(pathlib.Path(sys.argv[1])), seed).matrix).hexdigest())
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script, tmp_path], env=os.environ | {"PYTHONHASHSEED": n, "OMP_NUM_THREADS": n}
        ).split()
        for n in "13"
    )
    assert first == second
    assert len(set(first)) == 6


@pytest.mark.parametrize("pairs_per_block", [30, 10**6])
def test_cooccurrences_equal_a_plain_count(monkeypatch, pairs_per_block):
    monkeypatch.setattr(cooccurrence, "_PAIRS_PER_BLOCK", pairs_per_block)
    rng = np.random.default_rng(0)
    texts = [rng.choice(list("abcdef"), rng.integers(25)).tolist() for _ in range(50)]
    expected = Counter()
    for text in texts:
        kept = [word for word in text if word in "ecab"]
        for i, j in np.ndindex(len(kept), len(kept)):
            if 0 < abs(i - j) <= 3:
                expected[kept[i], kept[j]] += 1 / abs(i - j)
    counts = cooccurrence.count_cooccurrences(as_tokens(texts), np.array([4, 2, 0, 1]), window=3)
    np.testing.assert_allclose(counts.toarray(), [[expected[a, b] for b in "ecab"] for a in "ecab"], rtol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("name", LOCAL)
def test_vectors_learnt_from_reviews_carry_sentiment(name, shared_data):
    import polars as pl
    from xgboost import XGBClassifier

    reviews = pl.read_parquet(shared_data / "imdb" / "train.parquet").sample(10_000, shuffle=True, seed=0)
    texts = reviews["text"].str.to_lowercase().str.extract_all(r"\w+|[^\w\s]").to_list()
    vectors = source(name).build(as_tokens(texts[:8000]), seed=0)
    assert {"terrible", "horrible"} <= dict(vectors.neighbours("awful", 10)).keys()
    features, labels = mean_vectors(vectors, texts), reviews["label"].to_numpy()
    model = XGBClassifier(n_estimators=200, max_depth=5, max_bin=32, learning_rate=0.1)
    assert model.fit(features[:8000], labels[:8000]).score(features[8000:], labels[8000:]) > 0.78


@pytest.mark.parametrize("name", [*PUBLISHED, "file"])
def test_a_local_file_gives_the_common_and_the_training_words(name, tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_bytes(b"the 1 2\nrare 3 4\nSpielberg 5 6\n")
    pretrained = source(name, path=str(path), common_words=1)
    vectors = pretrained.build(as_tokens([["spielberg", "unheard"]]), seed=0)
    assert (vectors.words, vectors.matrix.tolist()) == (["the", "spielberg"], [[1, 2], [5, 6]])
    assert pretrained.local_files() == [path]


def test_a_mirror_must_serve_the_published_file_unless_told_otherwise(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "mirrored.txt").write_bytes(b"the 1 2\n")
    checksum = "md5:" + hashlib.md5(b"the 1 2\n").hexdigest()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url, tokens = f"http://127.0.0.1:{server.server_port}/mirrored.txt", as_tokens([["the"]])
        try:
            with pytest.raises(InputError, match=r"checksum is.*embedding\.path.*embedding\.checksum"):
                source("glove", url=url).build(tokens, seed=0)
            for pretrained in source("word2vec", url=url, checksum=checksum), source("file", url=url):
                assert pretrained.build(tokens, seed=0).words == ["the"]
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("file", "path", None),
        ("file", "path", "absent.txt"),
        ("glove", "url", "mirror.txt"),
        ("glove", "checksum", "abc"),
        ("glove", "published", "glov"),
        ("glove", "common_words", -1),
        ("glove_local", "dim", 0),
        ("glove_local", "x_max", "ten"),
        ("word2vec_local", "epochs", 2.5),
        ("word2vec_local", "sample", 1),
        ("fasttext_local", "max_ngram", 2),
    ],
)
def test_a_bad_setting_is_named(name, setting, value):
    with pytest.raises(InputError, match=setting):
        source(name, **{setting: value}).local_files()
