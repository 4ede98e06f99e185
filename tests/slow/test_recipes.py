"""The published figures, on the real corpora."""

import json

import polars as pl
import pytest
from studies import run

from embedgrid import NbSvmClassifier, NgramVectorizer

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def recipe(corpora_environment, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")

    def result(name, *overrides):
        run(
            folder,
            "embedgrid",
            "run",
            f"+experiment={name}",
            f"hydra.run.dir={name}",
            *overrides,
            env=corpora_environment,
        )
        return json.loads((folder / name / "result.json").read_bytes()), folder / name

    return result


@pytest.fixture
def local_nltk(nltk_data, monkeypatch):
    import nltk

    monkeypatch.setattr(nltk.data, "path", [str(nltk_data)])
    monkeypatch.setenv("NLTK_DATA", str(nltk_data))


@pytest.mark.parametrize(("name", "published"), [("newsgroups_counts", 0.6240), ("newsgroups_tfidf", 0.6965)])
def test_newsgroups(recipe, name, published):
    assert recipe(name)[0]["test_accuracy"] == pytest.approx(published, abs=0.003)


def test_imdb_cbow(recipe, shared_data):
    result, folder = recipe("imdb_cbow", f"dataset.path={shared_data / 'imdb'}", "cv.folds=2")
    assert result["test_accuracy"] >= 0.875
    assert len(result["history"]["loss"]) == 15
    nearest = set(run(folder, "embedgrid", "neighbours", "model", "great", "--count", 100).split())
    assert nearest & {"excellent", "perfect", "wonderful", "best", "amazing", "favorite"}
    assert not nearest & {"bad", "worst", "awful", "boring"}


def test_imdb_pca_draws_its_plots(recipe):
    result, folder = recipe(
        "imdb_pca", "dataset=sample", "dataset.train_rows=1500", "embedding=glove_local", "cv.folds=2"
    )
    assert result["cv_accuracy"] > 0.65
    search = result["pca_search"]
    assert search["chosen"] == search["components"][search["accuracy"].index(max(search["accuracy"]))]
    assert (folder / "pca.png").read_bytes().startswith(b"\x89PNG")


def test_nbsvm_beats_its_published_imdb_score(shared_data):
    train, test = (pl.read_parquet(shared_data / "imdb" / f"{split}.parquet") for split in ("train", "test"))
    assert NbSvmClassifier().fit(train["text"], train["label"]).score(test["text"], test["label"]) > 0.9122


def test_nltk_tokens_equal_the_plain_loop(local_nltk, shared_data):
    from nltk import WordNetLemmatizer, word_tokenize

    from embedgrid.text.nltk_tokenizer import NltkTokenizer

    posts, lemmatize = (
        pl.read_parquet(shared_data / "20newsgroups/test.parquet")["text"][:1300],
        WordNetLemmatizer().lemmatize,
    )
    assert NltkTokenizer()(posts).to_lists() == [list(map(lemmatize, word_tokenize(post.lower()))) for post in posts]


def test_the_recipes_examples_from_raw_text(local_nltk):
    counts = NgramVectorizer(weighting="counts", tokenizer="nltk")
    matrix = counts.fit_transform(["This is a book", "These are pens and my pen is here"])
    assert matrix.toarray().tolist() == [[1, 0, 0, 1, 0, 1, 0, 0, 0, 1], [0, 1, 1, 0, 1, 1, 1, 2, 1, 0]]
    cleaned = NgramVectorizer(tokenizer="cleaner").fit(["I am a Greatest Showman !"])
    assert list(cleaned.get_feature_names_out()) == ["greatest", "showman"]
