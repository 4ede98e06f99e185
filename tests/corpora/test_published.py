"""The published corpora. Downloads go to a server on loopback."""

import hashlib
import io
import json
import pickle
import socket
import tarfile
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import datasets
import polars as pl
import pytest
import yaml
from hydra.utils import instantiate
from sklearn.datasets import fetch_20newsgroups, load_files

from embedgrid.corpora.hub import HubDataset
from embedgrid.corpora.newsgroups import Newsgroups
from embedgrid.corpora.sample import Sample
from embedgrid.corpora.table import Table
from embedgrid.runtime.errors import InputError

CONFIGS = Path(__file__).parents[2] / "conf" / "dataset"
REVIEWS = pl.DataFrame({"text": [f"film {letter}" for letter in "abcdefghij"], "label": [0, 1] * 5})


def configured(name, **settings):
    return instantiate(yaml.safe_load((CONFIGS / f"{name}.yaml").read_bytes()) | settings)


@pytest.fixture(autouse=True)
def private_library_caches(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "datasets")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path / "sklearn"))


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """With a mirror or a local copy set, nothing may ask for the publisher's host."""
    resolve, others = socket.getaddrinfo, []

    def resolve_loopback(host, *arguments, **options):
        if host != "127.0.0.1":
            others.append(host)
            raise socket.gaierror(host)
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback)
    yield
    assert not others


@pytest.fixture
def server():
    """Serves `server.files` by path."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.tokens.add(self.headers.get("Authorization"))
            path = unquote(urlsplit(self.path).path)
            body = server.files.get(path, b"")
            is_gated = server.is_gated and "/resolve/" in path
            self.send_response(401 if is_gated else 200 if path in server.files else 404)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", f'"{hashlib.sha1(body).hexdigest()}"')
            self.send_header("X-Repo-Commit", configured("imdb").revision)
            if is_gated or path not in server.files:
                self.send_header("X-Error-Code", "GatedRepo" if is_gated else "EntryNotFound")
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

        do_GET = do_HEAD = do_POST = answer

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.tokens, server.url = {}, set(), f"http://127.0.0.1:{server.server_port}"
        server.is_gated = False
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def dead_url():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture
def unpacked(tmp_path):
    for split in ("train", "test"):
        for group in ("rec.autos", "sci.med"):
            folder = tmp_path / "posts" / f"20news-bydate-{split}" / group
            folder.mkdir(parents=True)
            for number in (1, 2, 10):
                post = f"Subject: {group}\n\nAnn wrote:\n> quoted\ncafé {split} {group} {'x' * number}\n--\nBob"
                (folder / str(number)).write_bytes(post.encode("latin-1"))
    return tmp_path / "posts"


@pytest.mark.parametrize(
    ("source", "settings", "message"),
    [
        (Sample, {"source": "imbd"}, "imdb or rotten_tomatoes"),
        (Sample, {"train_rows": 0.5}, "dataset.train_rows"),
        (Newsgroups, {"remove": ["header"]}, "dataset.remove"),
        (Newsgroups, {"remove": "headers"}, "dataset.remove"),
        (Newsgroups, {"url": "mirror.example"}, "dataset.url"),
        (HubDataset, {"id": "imdb"}, "stanfordnlp/imdb"),
        (Table, {}, "dataset.path"),
    ],
)
def test_bad_settings_are_refused(source, settings, message):
    with pytest.raises(InputError, match=message):
        source(**settings)


@pytest.mark.parametrize("name", ["sample", "imdb", "newsgroups", "newsgroups_whole", "table"])
def test_with_no_network_the_error_names_the_local_setting(name, dead_url):
    with pytest.raises(InputError, match=r"dataset\.path"):
        configured(name, url=dead_url).fetch(0)


def test_the_sample_is_balanced_and_has_no_copies():
    corpus = configured("sample").fetch(0)
    assert corpus.check["classes"] == [{"label": label, "train": 4000, "test": 1000} for label in ("neg", "pos")]
    texts = pl.concat([corpus.train["text"], corpus.test["text"]])
    assert texts.str.to_lowercase().str.replace_all(r"\P{L}", "").n_unique() == 10_000


def test_a_small_source_shrinks_both_splits_and_the_seed_decides_the_draw():
    first, again, other = (Sample("rotten_tomatoes").fetch(seed) for seed in (0, 0, 1))
    assert first.check["rows"] == {"train": 6822, "test": 1706}
    assert first.train.equals(again.train) and not first.train.equals(other.train)


@pytest.mark.parametrize("remove", [(), ("quotes",), ("headers", "footers", "quotes")])
def test_newsgroups_equal_scikit_learns_from_any_copy(unpacked, tmp_path, remove):
    splits = {split: load_files(unpacked / f"20news-bydate-{split}", encoding="latin1") for split in ("train", "test")}
    (tmp_path / "sklearn").mkdir()
    (tmp_path / "sklearn" / "20news-bydate_py3.pkz").write_bytes(zlib.compress(pickle.dumps(splits)))
    theirs = fetch_20newsgroups(subset="test", remove=remove, download_if_missing=False)
    ours = Newsgroups(remove, path=unpacked).fetch(0)
    labels = [theirs.target_names[target] for target in theirs.target]
    assert sorted(ours.test.select("text", "label").rows()) == sorted(zip(theirs.data, labels, strict=True))
    assert Newsgroups(remove).fetch(0).train.equals(ours.train)


def test_newsgroups_from_a_mirror_are_checked(unpacked, server):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.add(unpacked, ".")
    server.files["/news.tar.gz"] = packed.getvalue()
    url, checksum = f"{server.url}/news.tar.gz", f"sha256:{hashlib.sha256(packed.getvalue()).hexdigest()}"
    with pytest.raises(InputError, match="checksum"):
        configured("newsgroups", url=url).fetch(0)
    assert Newsgroups(url=url, checksum=checksum).fetch(0).train.equals(Newsgroups(path=unpacked).fetch(0).train)


def test_a_table_from_an_address(server):
    server.files["/reviews.csv"] = REVIEWS.write_csv().encode()
    assert Table(url=f"{server.url}/reviews.csv").fetch(0).check["rows"] == {"train": 8, "test": 2}


def publish(server, name, files):
    commit, api = configured("imdb").revision, f"/api/datasets/{name}"
    info = {"id": name, "sha": commit, "siblings": [{"rfilename": path} for path in files]}
    tree = [{"type": "file", "path": path, "size": len(files[path]), "oid": "0" * 40} for path in files]
    server.files = {
        f"{api}/revision/main": json.dumps(info).encode(),
        f"{api}/tree/{commit}": json.dumps(tree).encode(),
        **{f"/datasets/{name}/resolve/{commit}/{path}": content for path, content in files.items()},
    }
    return commit


def as_parquet(rows):
    rows.write_parquet(file := io.BytesIO())
    return file.getvalue()


def test_imdb_comes_from_a_mirror_at_its_revision_and_then_from_the_cache(server, dead_url, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    publish(server, "stanfordnlp/imdb", {"train.parquet": as_parquet(REVIEWS), "test.parquet": as_parquet(REVIEWS)})
    expected = list(zip(REVIEWS["text"], ["neg", "pos"] * 5, range(1, 11), strict=True))
    assert configured("imdb", url=server.url).read().test.rows() == expected
    assert server.tokens == {None}
    assert configured("imdb", url=dead_url).read().test.rows() == expected
    with pytest.raises(InputError, match="this revision is not cached"):
        configured("imdb", url=dead_url, revision="1" * 40).read()


def test_only_the_chosen_subset_and_splits_are_downloaded(server, dead_url):
    splits = ("train", "test", "extra")
    configs = [
        {"config_name": name, "data_files": [{"split": split, "path": f"{name}/{split}-*"} for split in splits]}
        for name in ("large", "small")
    ]
    features = [{"name": "text", "dtype": "string"}, {"name": "label", "dtype": {"class_label": {"names": ["n", "p"]}}}]
    sizes = [{"name": split, "num_examples": 10, "num_bytes": 1} for split in splits]
    card = {"configs": configs, "dataset_info": [{"config_name": "small", "features": features, "splits": sizes}]}
    files = {f"{name}/{split}-0.parquet": as_parquet(REVIEWS) for name in ("large", "small") for split in splits}
    commit = publish(server, "a/b", files | {"README.md": f"---\n{yaml.safe_dump(card)}---\n".encode()})
    server.files = {path: body for path, body in server.files.items() if "large/" not in path and "extra" not in path}
    for url in (server.url, dead_url):
        read = configured("hub", id="a/b", subset="small", url=url).read()
        assert read.test["label"].to_list() == ["n", "p"] * 5
        assert read.notes == [f"a/b at {commit}: text from 'text', label from 'label'"]
    with pytest.raises(InputError, match=r"dataset\.subset to one of large, small"):
        configured("hub", id="a/b", url=server.url).read()


def test_a_gated_data_set_asks_for_a_token(server):
    publish(server, "a/b", {"train.parquet": as_parquet(REVIEWS)})
    server.is_gated = True
    with pytest.raises(InputError, match=r"it is gated.*HF_TOKEN"):
        configured("hub", id="a/b", url=server.url).read()


def test_a_local_copy_with_several_subsets_asks_for_one(tmp_path):
    configs = [{"config_name": name, "data_files": f"{name}.parquet"} for name in "ab"]
    (tmp_path / "README.md").write_text(f"---\n{yaml.safe_dump({'configs': configs})}---\n")
    for name in "ab":
        REVIEWS.write_parquet(tmp_path / f"{name}.parquet")
    for subset in (None, "c"):
        with pytest.raises(InputError, match=r"set dataset\.subset"):
            HubDataset(path=tmp_path, subset=subset).read()


def test_hub_data_may_have_tags_several_columns_and_time(server):
    rows = REVIEWS.with_columns(title=pl.lit("t"), label=pl.concat_list("label", 2), stars=4, year=2020)
    features = [{"name": "label", "sequence": {"class_label": {"names": ["n", "p", "film"]}}}]
    config = {"config_name": "default", "data_files": [{"split": "train", "path": "train.parquet"}]}
    card = yaml.safe_dump({"configs": [config], "dataset_info": {"features": features}})
    publish(server, "a/b", {"train.parquet": as_parquet(rows), "README.md": f"---\n{card}---\n".encode()})
    settings = {"text": ["title", "text"], "with_columns": ["stars"], "time": "year", "test_split": None}
    read = configured("hub", id="a/b", url=server.url, **settings).read()
    assert read.train["label"].to_list() == [["film", "n"], ["film", "p"]] * 5
    assert (read.train["text"][0], read.train["with_1"][0], read.train["time"][0].year) == ("t", 4, 2020)


def test_a_mirror_without_the_data_set_is_an_error_that_keeps_its_secrets(server, dead_url):
    for url in (server.url, dead_url, "ftp://127.0.0.1"):
        for source, settings in ((HubDataset, {"id": "a/b"}), (Table, {})):
            with pytest.raises(InputError, match=r"dataset\.path") as raised:
                source(url=url.replace("//", "//ann:hunter2@") + "/x?sig=hunter2", **settings).read()
            assert "hunter2" not in str(raised.value)


@pytest.fixture
def local(tmp_path):
    def local(train, test, **settings):
        for split, labels in (("train", train), ("test", test)):
            (tmp_path / "set").mkdir(exist_ok=True)
            pl.DataFrame({"text": "some text", "label": labels}).write_parquet(tmp_path / "set" / f"{split}.parquet")
        return HubDataset(path=tmp_path / "set", **settings).read()

    return local


@pytest.mark.parametrize("numbers", [[-1, 0, 1], [0, 1, 2], [1, 2, 3], [0, 2, 4]])
def test_names_go_to_the_numbers_in_order(local, numbers):
    read = local(numbers, numbers[1:], label_names=["neg", "mid", "pos"])
    assert (read.train["label"].to_list(), read.test["label"].to_list()) == (["neg", "mid", "pos"], ["mid", "pos"])


def test_without_names_labels_are_integers(local):
    read = local([-1, 0, 1], [-1, 1])
    assert (read.train["label"].to_list(), read.label_type) == (["-1", "0", "1"], "integer")


@pytest.mark.parametrize(
    ("train", "test", "names", "message"),
    [
        ([0, 1], [-1, -1], None, r"only the label '-1'.*dataset\.test_split"),
        ([0, 1], [-1, -1], ["a", "b"], r"no labelled row.*dataset\.test_split"),
        ([0, 1, 2], [0, 1], ["a", "b"], "does not fit their 2 names"),
    ],
)
def test_withheld_or_misnumbered_labels_are_refused(local, train, test, names, message):
    with pytest.raises(InputError, match=message):
        local(train, test, label_names=names)


def test_a_local_hub_data_set_names_its_classes_and_its_splits(tmp_path):
    rows = datasets.Dataset.from_dict(REVIEWS.to_dict(as_series=False))
    rows.cast_column("label", datasets.ClassLabel(names=["bad", "good"])).to_parquet(tmp_path / "set" / "train.parquet")
    assert HubDataset(path=tmp_path / "set", test_split=None).fetch(0).test["label"].sort().to_list() == ["bad", "good"]
    with pytest.raises(InputError, match=r"dataset\.test_split to one of train, null"):
        HubDataset(path=tmp_path / "set").fetch(0)
    with pytest.raises(InputError, match=r"dataset\.text to one of text, label"):
        HubDataset(path=tmp_path / "set", text="body").fetch(0)


@pytest.mark.slow
def test_the_real_imdb_has_its_published_repeats(shared_data):
    check = configured("imdb", path=str(shared_data / "imdb")).fetch(0).check
    found = {finding["name"]: finding["count"] for finding in check["findings"]}
    assert check["rows"] == {"train": 25_000, "test": 25_000}
    assert found["duplicates"] == 50_000 - 49_582
    assert 123 <= found["train_test_overlap"] <= 140  # 123 are exact copies, and a few were edited.
