"""Sentence encoders, on a tiny random BERT and a local stand-in for the hub."""

import json
import pickle
import shutil
import socket
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import numpy as np
import onnx
import polars as pl
import pytest
from safetensors.numpy import load_file
from scipy.special import erf, softmax
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from tiny_encoder import HEADS, LAYERS, POSITIONS, WIDTH, write_tiny_encoder
from tokenizers import Tokenizer

from embedgrid import InputError
from embedgrid.estimators.sentences import SentenceVectorizer
from embedgrid.features.encoders import EncoderUnavailable, SentenceEncoder, reader
from embedgrid.features.encoders.graph import with_float_products
from embedgrid.pipeline.cache_command import prune
from embedgrid.text.documents import Documents

WORDS = "refund invoice card login password broken late please query".split()
RANDOM = np.random.default_rng(0)
TEXTS = [" ".join(RANDOM.choice(WORDS, RANDOM.integers(1, 12))) for _ in range(60)]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EMBEDGRID_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "sentences"


@pytest.fixture
def source(tmp_path):
    return write_tiny_encoder(tmp_path / "bert", WORDS)


@pytest.fixture
def encoded_texts(monkeypatch):
    """The texts that go through the network."""
    seen, read_texts = [], reader.read_texts
    monkeypatch.setattr(reader, "read_texts", lambda texts, *rest: seen.extend(texts) or read_texts(texts, *rest))
    return seen


def encode(encoder, texts):
    return encoder.encode(Documents(pl.Series(texts, dtype=pl.String), None))


def with_graph(source, graph):
    encoder = SentenceEncoder(source)
    encoder.fetch()
    encoder.files_["model.onnx"] = np.frombuffer(graph(encoder.files_["model.onnx"].tobytes()), np.uint8)
    return encoder


def plain_bert(source, text):
    """Every layer's tokens, from the formulas."""
    weights = load_file(f"{source}/model.safetensors")

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        standard = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    ids = Tokenizer.from_file(f"{source}/tokenizer.json").encode(text).ids
    word, position, kind = (weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type"))
    x = norm(word[ids] + position[: len(ids)] + kind[0], "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        parts = [np.hsplit(dense(x, f"{layer}.attention.self.{n}"), HEADS) for n in ("query", "key", "value")]
        heads = [softmax(q @ k.T / np.sqrt(WIDTH / HEADS), 1) @ v for q, k, v in zip(*parts, strict=True)]
        x = norm(x + dense(np.hstack(heads), f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        hidden = dense(x, f"{layer}.intermediate.dense")
        x = norm(x + dense(hidden * (1 + erf(hidden / 2**0.5)) / 2, f"{layer}.output.dense"), f"{layer}.output")
        yield x


@pytest.mark.parametrize("pooling", ["mean", "cls", "max"])
def test_vectors_follow_the_formulas(tmp_path, pooling):
    source = write_tiny_encoder(tmp_path / "bert", WORDS, pooling=pooling)
    for text, vector in zip(TEXTS[:8], encode(SentenceEncoder(source, prefix="query: "), TEXTS[:8]), strict=True):
        _, middle, last = plain_bert(source, f"query: {text}")
        pooled = {"mean": last.mean(0), "cls": last[0], "max": last.max(0)}[pooling]
        np.testing.assert_allclose(vector[:WIDTH], pooled / np.linalg.norm(pooled), atol=0.02)
        np.testing.assert_allclose(vector[WIDTH:], [*middle.mean(0), *last.mean(0)], atol=0.08)


def test_a_vector_depends_on_neither_its_batch_nor_the_threads_nor_the_cache(source, monkeypatch):
    texts, encoder = [*TEXTS, "", " ", "日本語", "late " * 500, TEXTS[0]], SentenceEncoder(source, whole_texts=True)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    together = encode(encoder, texts)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert np.isfinite(together).all()
    assert np.array_equal(together, np.vstack([encode(encoder, [text]) for text in texts]))
    for _ in range(2):
        assert np.array_equal(together, encoder.encode_cached(pl.Series(texts)))
    assert np.array_equal(together, encode(pickle.loads(pickle.dumps(encoder)), texts))
    assert encode(encoder, []).shape == (0, 3 * WIDTH)


def test_the_graph_for_cuda_does_the_same_arithmetic(source):
    expected = encode(SentenceEncoder(source), TEXTS)
    np.testing.assert_allclose(encode(with_graph(source, with_float_products), TEXTS), expected, atol=0.01)


def test_long_texts_are_cut_and_counted_or_read_whole(source):
    first, second = "refund card late please", "login broken password invoice"
    texts = pl.Series([first, f"{first} {second}", "card" + " " * 1000 + "late"])
    cutting, whole = (SentenceEncoder(source, None, "query: ", 8, whole_texts) for whole_texts in (False, True))
    assert (cutting.count_cut(texts), whole.count_cut(texts)) == (2, 0)
    assert np.array_equal(*encode(cutting, texts[:2]))
    halves = encode(cutting, [first, second]).mean(axis=0)
    np.testing.assert_allclose(encode(whole, texts)[1, WIDTH:], halves[WIDTH:], atol=0.003)


def test_only_new_texts_are_encoded_and_all_are_charged(source, encoded_texts):
    encoder = SentenceEncoder(source)
    encoder.encode_cached(pl.Series(TEXTS))
    seconds, encoder = encoder.seconds_encoding, SentenceEncoder(source)
    encoded_texts.clear()
    encoder.encode_cached(pl.Series(TEXTS))
    assert encoder.seconds_encoding == pytest.approx(seconds) and seconds > 0
    encoder.encode_cached(pl.Series(["new card", *TEXTS]))
    assert encoded_texts == ["new card"]


def test_an_interrupted_run_resumes(source, encoded_texts, monkeypatch):
    monkeypatch.setattr(reader, "_CHUNK_CHARACTERS", 320)
    read_texts = reader.read_texts

    def interrupted(*arguments):
        if encoded_texts:
            raise KeyboardInterrupt
        return read_texts(*arguments)

    monkeypatch.setattr(reader, "read_texts", interrupted)
    with pytest.raises(KeyboardInterrupt):
        SentenceEncoder(source).encode_cached(pl.Series(TEXTS))
    monkeypatch.setattr(reader, "read_texts", read_texts)
    SentenceEncoder(source).encode_cached(pl.Series(TEXTS))
    assert sorted(encoded_texts) == sorted(set(TEXTS))


@pytest.mark.parametrize("damage", ["a vector", "the file"])
def test_a_damaged_cache_heals(source, cache, damage):
    vectors = SentenceEncoder(source).encode_cached(pl.Series(TEXTS))
    (path,) = cache.glob("*/vectors.sqlite")
    content = path.read_bytes()
    assert vectors[0].tobytes() in content
    path.write_bytes(content.replace(vectors[0].tobytes(), vectors[1].tobytes()) if damage == "a vector" else b"?" * 99)
    assert np.array_equal(SentenceEncoder(source).encode_cached(pl.Series(TEXTS)), vectors)


def test_prune_empties_the_cache(source, cache, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SentenceEncoder(source).encode_cached(pl.Series(TEXTS))
    assert len(list(cache.glob("[!.]*"))) == 2
    prune(user=True, downloads=False)
    assert not list(cache.glob("[!.]*"))


def test_the_key_follows_the_weights_and_settings_but_not_the_folder(source, tmp_path):
    key = SentenceEncoder(source).key
    assert SentenceEncoder(str(shutil.copytree(source, tmp_path / "copy")), max_tokens=POSITIONS).key == key
    others = [SentenceEncoder(source, **s).key for s in ({"prefix": "a "}, {"max_tokens": 9}, {"whole_texts": True})]
    write_tiny_encoder(Path(source), WORDS, seed=1)
    assert len({key, *others, SentenceEncoder(source).key}) == 5


def test_known_vectors_are_not_encoded_again(source):
    encoder, documents = SentenceEncoder(source), Documents(pl.Series(TEXTS), None)
    known = documents.encodings[encoder.key] = np.ones((len(TEXTS), 3 * WIDTH), np.float16)
    assert encoder.index(documents) is known and encoder.encode(documents) is known


def test_scaling_is_learned_from_the_given_rows_alone(source):
    encoder, rows = SentenceEncoder(source), np.arange(40)
    vectors = encode(encoder, TEXTS)
    matrix = encoder.fit_transform(vectors, rows)
    np.testing.assert_allclose(np.square(matrix[:, :WIDTH]).sum(axis=1), 0.5, rtol=1e-5)
    vectors[40:] = 9
    assert np.array_equal(encoder.fit_transform(vectors, rows), matrix)
    assert np.isfinite(encoder.fit_transform(vectors, np.arange(40, 60))).all()


def test_stored_files_are_enough_and_need_no_heavy_library(source, cache, tmp_path):
    encoder = SentenceEncoder(source)
    np.savez(tmp_path / "files.npz", expected=encode(encoder, ["late card"]), **encoder.files_)
    shutil.rmtree(source), shutil.rmtree(cache)
    script = """if True:
        import sys, numpy as np, polars as pl
        from embedgrid.features.encoders import SentenceEncoder
        from embedgrid.text.documents import Documents
        encoder = SentenceEncoder("gone")
        encoder.files_ = dict(np.load("files.npz"))
        expected = encoder.files_.pop("expected")
        assert np.array_equal(encoder.encode(Documents(pl.Series(["late card"]), None)), expected)
        assert not {"torch", "transformers", "onnx", "huggingface_hub"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize("location", ["weights.bin", "{folder}/weights.bin", "../../..{folder}/weights.bin"])
def test_a_stored_graph_reads_no_other_file(source, tmp_path, monkeypatch, location):
    def with_outside_weights(graph):
        model = onnx.load_from_string(graph)
        tensor = max(model.graph.initializer, key=lambda each: len(each.raw_data))
        (tmp_path / "weights.bin").write_bytes(tensor.raw_data)
        onnx.external_data_helper.set_external_data(tensor, location.format(folder=tmp_path))
        tensor.ClearField("raw_data")
        return model.SerializeToString()

    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="not a self-contained"):
        encode(with_graph(source, with_outside_weights), TEXTS)


def test_another_architecture_needs_its_own_onnx_file(source):
    encoder = SentenceEncoder(source)
    expected, model = encode(encoder, TEXTS), onnx.load_from_string(encoder.files_["model.onnx"].tobytes())
    Path(source, "config.json").write_text(json.dumps({"model_type": "novel"}))
    with pytest.raises(InputError, match=r"novel model has no onnx/model\.onnx"):
        SentenceEncoder(source).fetch()
    del model.graph.output[:-1]
    onnx.save(model, f"{source}/model.onnx")
    np.testing.assert_allclose(encode(SentenceEncoder(source), TEXTS)[:, :WIDTH], expected[:, :WIDTH], atol=0.01)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_tokens": POSITIONS + 1}, "reads at most 64"),
        ({"max_tokens": 4, "prefix": "query: "}, "prefix and special tokens"),
        ({"prefix": None}, "use text"),
        ({"revision": "main"}, "no revisions"),
    ],
)
def test_bad_settings_are_refused(source, settings, message):
    with pytest.raises(InputError, match=message):
        encode(SentenceEncoder(source, **settings), TEXTS)


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_file_is_named(source, name):
    Path(source, name).write_bytes(Path(source, name).read_bytes()[:100])
    with pytest.raises(InputError, match=f"{name} is damaged"):
        encode(SentenceEncoder(source), TEXTS)


@pytest.fixture
def use_hub(tmp_path, monkeypatch):
    from huggingface_hub import constants

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))

    def use(port, offline=False):
        template = f"http://127.0.0.1:{port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", offline)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)

    return use


def test_a_hub_model_is_announced_and_downloaded_once(source, use_hub, cache, capsys):
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            path = Path(source, self.path.removeprefix("/team/tiny/resolve/main/").lstrip("/"))
            content = path.read_bytes() if path.is_file() else b""
            self.send_response(200 if content else 404)
            headers = {"Content-Length": len(content), "ETag": len(content), "X-Repo-Commit": "a" * 40}
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content if self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *_):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        use_hub(server.server_port)
        assert SentenceEncoder("team/tiny").key == SentenceEncoder(source).key
        assert "Downloading team/tiny (0 MB)" in capsys.readouterr().err
        requests.clear()
        SentenceEncoder("team/tiny").fetch()
        assert not requests
        with pytest.raises(EncoderUnavailable, match="check its name"):
            SentenceEncoder("team/other").fetch()
        server.shutdown()
    shutil.rmtree(cache)
    use_hub(server.server_port, offline=True)
    assert SentenceEncoder("team/tiny").key == SentenceEncoder(source).key


@pytest.mark.parametrize("hub", ["refusing", "silent", "offline"])
def test_without_the_hub_an_encoder_is_unavailable(use_hub, monkeypatch, hub):
    monkeypatch.setattr("embedgrid.features.encoders.hub._ANSWER_SECONDS", 0.2)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if hub == "silent":
            server.listen()
        use_hub(server.getsockname()[1], offline=hub == "offline")
        with pytest.raises(EncoderUnavailable, match="HF_HUB_OFFLINE" if hub == "offline" else "cannot be reached"):
            SentenceEncoder("team/tiny").fetch()


def test_the_transformer_works_in_a_scikit_learn_pipeline(source):
    labels = np.arange(len(TEXTS)) % 2
    texts = [f"{text} {'refund' if label else 'login'} " * 2 for text, label in zip(TEXTS, labels, strict=True)]
    pipeline = clone(make_pipeline(SentenceVectorizer(Path(source)), LogisticRegression(C=30)))
    pipeline.fit(texts[:40], labels[:40])
    shutil.rmtree(source)
    assert pickle.loads(pickle.dumps(pipeline)).score(texts[40:], labels[40:]) > 0.7
    assert pipeline[0].transform(texts).shape == (len(texts), len(pipeline[0].get_feature_names_out()))
