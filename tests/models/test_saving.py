import json
import random
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import xxhash
from families import FAMILIES, validate
from studies import tickets

from embedgrid import InputError, load_model
from embedgrid.storage.files import copy_files, pack, write_files

STORED = Path(__file__).parents[1] / "saved_models"
NEW = [*tickets(40, seed=3)[0], "", "never seen"]


def rewrite_parts(folder, change):
    """Edit a model as someone who knows the format would, keeping its checksums right."""
    manifest = json.loads((folder / "model.json").read_bytes())
    content = change((folder / manifest["parts"]).read_text()).encode()
    manifest["parts"] = xxhash.xxh3_64_hexdigest(content) + ".json"
    (folder / manifest["parts"]).write_bytes(content)
    (folder / "model.json").write_text(json.dumps(manifest))


@pytest.fixture
def saved(tmp_path):
    return shutil.copytree(STORED / "v1" / "blend", tmp_path / "model")


@pytest.mark.parametrize("family", FAMILIES)
def test_a_moved_model_predicts_the_same_bits(family, tmp_path):
    model, _ = validate(family, *tickets(120))
    write_files(pack(model), tmp_path / "model")
    moved = (tmp_path / "model").rename(tmp_path / "else where")
    assert {path.suffix for path in moved.iterdir()} == {".json", ".safetensors"}
    assert np.array_equal(load_model(moved).predict_proba(NEW), model.predict_proba(NEW))


def released_models():
    for folder in sorted(STORED.glob("v*/*/")):
        needs_more = folder.name in ("nltk", "transformer", "model2vec")  # NLTK's data, or an extra.
        yield pytest.param(folder, id=f"{folder.parent.name}-{folder.name}", marks=[pytest.mark.slow] * needs_more)


@pytest.mark.parametrize("folder", list(released_models()))
def test_models_of_every_released_format_still_predict_the_same(folder, request, monkeypatch):
    if folder.name == "nltk":
        monkeypatch.setattr("nltk.data.path", [str(request.getfixturevalue("nltk_data"))])
    expected = json.loads((folder.parent / "expected.json").read_bytes())
    np.testing.assert_allclose(load_model(folder).predict_proba(expected["texts"]), expected[folder.name], atol=1e-5)


def test_a_newer_format_is_refused(saved):
    (saved / "model.json").write_text('{"format": 3}')
    with pytest.raises(InputError, match="upgrade embedgrid"):
        load_model(saved)


@pytest.mark.parametrize("kind", ["this.s", "os.system", "models.saving.Path", "pipeline.plan.Plan"])
def test_a_model_cannot_name_other_code(saved, kind):
    rewrite_parts(saved, lambda text: text.replace("models.svm.Svm", kind))
    with pytest.raises(InputError, match="not a part of a model"):
        load_model(saved)
    assert "this" not in sys.modules


@pytest.mark.timeout(60)
@pytest.mark.parametrize("seed", range(40))
def test_damaged_bytes_are_noticed(saved, seed):
    chance = random.Random(seed)
    expected = load_model(saved).predict_proba(NEW)
    path = chance.choice(sorted(saved.iterdir()))
    content, place = path.read_bytes(), chance.randrange(path.stat().st_size)
    path.write_bytes(content[:place] + chance.choice([b"", bytes([content[place] ^ 1]) + content[place + 1 :]]))
    try:
        assert np.array_equal(load_model(saved).predict_proba(NEW), expected)
    except InputError as error:
        assert "\n" not in str(error)


@pytest.mark.timeout(60)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("family", ["blend", "char_svm", "cbow", "xgboost"])
def test_edited_parts_load_or_are_refused_within_memory(family, tmp_path):
    import tracemalloc

    def scramble(text):
        tree = json.loads(text)
        node = tree
        while True:
            key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not node[key] or not isinstance(node[key], dict | list) or chance.random() < 0.1:
                node[key] = chance.choice([None, -1, 10**12, 1e308, "x", [], {}, {"array": chance.randrange(12)}])
                return json.dumps(tree)
            node = node[key]

    chance, refused = random.Random(0), 0
    tracemalloc.start()
    for attempt in range(100):
        folder = shutil.copytree(STORED / "v1" / family, tmp_path / str(attempt))
        rewrite_parts(folder, scramble)
        try:
            assert len(load_model(folder).predict(NEW)) == len(NEW)
        except InputError:
            refused += 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert refused > 50
    assert peak < 200e6


def test_copying_replaces_the_model_and_keeps_other_files(saved):
    (saved / "notes.txt").write_text("mine")
    copy_files(STORED / "v1" / "cbow", saved)
    assert {path.name for path in saved.iterdir()} == {"notes.txt", *(p.name for p in (STORED / "v1/cbow").iterdir())}
    assert load_model(saved).blend is None
