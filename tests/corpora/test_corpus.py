import numpy as np
import polars as pl
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from embedgrid.corpora.check import describe
from embedgrid.corpora.corpus import Corpus, build_corpus
from embedgrid.corpora.roles import Column
from embedgrid.corpora.source_rows import SourceRows
from embedgrid.corpora.splits import assign_folds

RANDOM = np.random.default_rng(0)
WORDS = ["".join(letters) for letters in RANDOM.choice(list("abcdefghijklmnopqrstuvwxyz"), (2000, 6))]
TEXTS = [" ".join(words) for words in RANDOM.choice(WORDS, (300, 10))]
LABELS = RANDOM.choice(["billing", "tech", "other"], 300).tolist()


def build(texts, labels, **columns):
    return build_corpus(SourceRows(pl.DataFrame({"text": texts, "label": labels, **columns})), seed=0)


def folds_of(corpus):
    return assign_folds(corpus.train["label"].to_numpy(), corpus.train["group"].to_numpy(), 5, seed=0)


def cv_accuracy(corpus):
    model, (texts, labels) = make_pipeline(TfidfVectorizer(), LinearSVC()), corpus.train.select("text", "label")
    return cross_val_score(model, texts.to_list(), labels.to_list(), cv=PredefinedSplit(folds_of(corpus))).mean()


def messages(corpus):
    return {finding["name"]: finding["message"] for finding in corpus.check["findings"] if finding["count"]}


def test_a_saved_corpus_loads_as_it_was(tmp_path):
    rows = pl.DataFrame({"text": list("abcdefghij"), "label": list("0101010101"), "place": range(2, 12)})
    corpus = build_corpus(
        SourceRows(rows, columns=[Column(name="body")], label_type="integer", place_name="line"), seed=0
    )
    corpus.save(tmp_path / "a [folder]")
    loaded = Corpus.load(tmp_path / "a [folder]")
    assert loaded.train.equals(corpus.train) and loaded.test.equals(corpus.test)
    assert loaded.test.columns == ["text", "label", "group", "place"]
    assert loaded.check == corpus.check
    facts = (loaded.is_hold_out, loaded.columns[0].name, loaded.label_type, loaded.place_name)
    assert facts == (True, "body", "integer", "line")


def test_copies_with_random_labels_score_at_chance():
    texts = [variant for text in TEXTS for variant in (text, f"Hello, {text}", f"{text} Best wishes, Jo")]
    assert cv_accuracy(build(texts, np.repeat(LABELS, 3))) < 0.45


@pytest.mark.parametrize(
    "templates", [["Task {n} ended as {code}"], ["Error {code}", "HTTP {code}", "Got {code} again", "See {code}"]]
)
def test_a_code_in_a_template_can_be_learnt(templates):
    codes = {"billing": 402, "tech": 500, "other": 418}
    texts = [templates[n % len(templates)].format(n=n + 1000, code=codes[label]) for n, label in enumerate(LABELS)]
    corpus = build(texts, LABELS)
    assert cv_accuracy(corpus) > 0.95
    assert corpus.train["group"].n_unique() == len(corpus.train)
    assert "near_copies" not in messages(corpus)
    assert ("coded_templates" in messages(corpus)) == (len(templates) > 1)


@pytest.mark.parametrize("has_owners", [False, True])
def test_sorting_the_file_changes_nothing_but_the_places(has_owners):
    texts = TEXTS + [f"Hi, {text}" for text in TEXTS[:40]] + TEXTS[30:80] + [""] * 10
    rows = pl.DataFrame({"text": texts, "label": LABELS + LABELS[:100]})
    if has_owners:
        rows = rows.with_columns(owner=pl.Series([str(row % 150) if row % 3 else "" for row in range(400)]))
    resorted = rows.sort("label", "text", descending=True)
    first, second = (build_corpus(SourceRows(each.with_row_index("place")), seed=0) for each in (rows, resorted))
    assert first.train.drop("place").equals(second.train.drop("place"))
    assert first.test.drop("place").equals(second.test.drop("place"))
    assert first.check == second.check
    assert resorted["text"][second.train["place"]].equals(second.train["text"])


def test_a_given_test_file_keeps_its_order():
    rows = pl.DataFrame({"text": TEXTS, "label": LABELS})
    corpus = build_corpus(SourceRows(rows[:200], rows[200:]), seed=0)
    assert corpus.test["text"].to_list() == TEXTS[200:]
    assert not corpus.is_hold_out


def test_a_row_more_or_less_moves_next_to_no_other():
    def parts(texts, labels):
        corpus = build(texts, labels)
        return dict(zip(corpus.train["text"], folds_of(corpus), strict=True)) | dict.fromkeys(corpus.test["text"], -1)

    whole = parts(TEXTS, LABELS)
    for row in range(0, 300, 30):
        rest = parts(TEXTS[:row] + TEXTS[row + 1 :], LABELS[:row] + LABELS[row + 1 :])
        moved = [(whole[text], part) for text, part in rest.items() if part != whole[text]]
        assert len(moved) <= 5
        assert sum(-1 in move for move in moved) <= 1


def test_few_texts_repeated_many_times_are_split_and_explained():
    answers = {"yes": "y", "yeah": "y", "fine": "y", "no": "n", "nah": "n", "not now": "n", "bye": "end"}
    texts = np.repeat(list(answers), [50, 20, 30, 40, 30, 20, 10])
    corpus = build(texts, [answers[text] for text in texts])
    assert set(corpus.test["label"]) == {"y", "n"}
    assert not set(corpus.train["text"]) & set(corpus.test["text"])
    assert set(folds_of(corpus)) == set(range(5))
    assert messages(corpus)["few_distinct_texts"].startswith("7 text(s) and their copies make up 200 of 200 rows")
    assert messages(corpus)["untested_classes"].endswith("'end'")


@pytest.mark.parametrize(
    ("mark", "word"),
    [
        (lambda text, label, row: f"[{label}] {text}", "[tech]"),
        (lambda text, label, row: f"{text[:27]} {label} {text[28:]}", "tech"),
        (lambda text, label, row: f"{label[::-1].upper()}{row} {text}", "HCET"),
        (lambda text, label, row: f"{text} queue-{len(label)}", "queue-4"),
        (lambda text, label, row: f"{text} escalated" if label == "tech" else text, "escalated"),
        (lambda text, label, row: f"(L2)_ {text}" if label == "tech" and row % 2 else text, "(L2)_"),
        (lambda text, label, row: f"【技術】{text}" if label == "tech" else text, "技術"),
    ],
)
def test_a_word_that_gives_the_label_away_is_named(mark, word):
    corpus = build(list(map(mark, TEXTS, LABELS, range(300))), LABELS)
    assert f"{word!r} means 'tech'" in messages(corpus)["giveaway_words"]


def test_an_honest_keyword_and_unused_columns_raise_no_alarm():
    texts = [
        f"{text[:27]} invoice {text[28:]}" if label == "billing" else text
        for text, label in zip(TEXTS, LABELS, strict=True)
    ]
    rows = pl.DataFrame({"text": texts, "label": LABELS})
    corpus = build_corpus(SourceRows(rows, unused_columns=["id", "Agent"]), seed=0)
    assert not messages(corpus)
    assert "Columns not used: 'id', 'Agent'" in describe(corpus.check)
