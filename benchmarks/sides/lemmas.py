"""NLTK's tokens and WordNet's lemmas."""

from zlib import crc32

import nltk

from benchmarks.sides.task import Outputs, Task


def embedgrid(task: Task) -> Outputs:
    from embedgrid.text.columns import text_column
    from embedgrid.text.nltk_tokenizer import NltkTokenizer

    texts = task.texts()
    with task.timed():
        tokens = NltkTokenizer()(text_column(texts))
    return _digests(tokens.to_lists())


def plain_loop(task: Task) -> Outputs:
    texts, lemmatize = task.texts(), nltk.WordNetLemmatizer().lemmatize
    with task.timed():
        tokens = [[lemmatize(word) for word in nltk.word_tokenize(text.lower())] for text in texts]
    return _digests(tokens)


def _digests(texts: list[list[str]]) -> Outputs:
    return {"digests": [crc32("\n".join(words).encode()) for words in texts]}
