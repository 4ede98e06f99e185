"""Raw texts to MiniLM's sentence vectors, with no cache. Loading the model is not timed."""

import numpy as np

from benchmarks.sides.task import Outputs, Task

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 384


def embedgrid(task: Task, sample: int, words: int | None) -> Outputs:
    import polars as pl

    from embedgrid.features.encoders import SentenceEncoder
    from embedgrid.text.documents import Documents
    from embedgrid.text.regex_tokenizer import RegexTokenizer

    encoder, texts = SentenceEncoder(MINILM), _texts(task, sample, words)
    encoder.encode(Documents(pl.Series(texts[:2]), RegexTokenizer()))
    with task.timed():
        vectors = encoder.encode(Documents(pl.Series(texts), RegexTokenizer()))
    return {"rows": vectors[:, :WIDTH].astype(np.float32)}


def sentence_transformers(task: Task, sample: int, words: int | None) -> Outputs:
    from sentence_transformers import SentenceTransformer

    model, texts = SentenceTransformer(MINILM, device="cpu"), _texts(task, sample, words)
    model.encode(texts[:2])
    with task.timed():
        vectors = model.encode(texts)
    return {"rows": vectors}


def _texts(task: Task, sample: int, words: int | None) -> list[str]:
    """Whole reviews, or each one's first sentence, up to so many words."""
    texts = task.texts()[:sample]
    return [" ".join(text.partition(". ")[0].split()[:words]) for text in texts] if words else texts
