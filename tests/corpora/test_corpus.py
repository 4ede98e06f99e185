import polars as pl

from embedgrid.corpora.corpus import Corpus, build_corpus
from embedgrid.corpora.source_rows import SourceRows


def test_a_saved_corpus_loads_as_it_was(tmp_path):
    rows = pl.DataFrame({"text": list("abcdefghij"), "label": list("0101010101"), "place": range(2, 12)})
    corpus = build_corpus(SourceRows(rows, text_column="body", label_type="integer", place_name="line"), seed=0)
    corpus.save(tmp_path / "a [folder]")
    loaded = Corpus.load(tmp_path / "a [folder]")
    assert loaded.train.equals(corpus.train) and loaded.test.equals(corpus.test)
    assert loaded.test.columns == ["text", "label", "group", "place"]
    assert loaded.check == corpus.check
    facts = (loaded.is_hold_out, loaded.text_column, loaded.label_type, loaded.place_name)
    assert facts == (True, "body", "integer", "line")
