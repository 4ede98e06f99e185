"""Which languages a set of texts is in."""

import heapq
from collections import Counter

import polars as pl
import xxhash

ENGLISH = "en"
_NO_LANGUAGE = "zxx"  # Such as codes and numbers.
_SAMPLE_TEXTS = 300
_SAMPLE_CHARACTERS = 300
# By how much another language's log-likelihood must beat English's. A few English words often look like many others.
_MARGIN = 6


def language_shares(texts: pl.Series) -> dict[str, float]:
    """ISO 639 codes, commonest first. The sample is chosen by the texts' content, so their order does not matter."""
    import py3langid

    starts = texts.drop_nulls().str.strip_chars().str.slice(0, _SAMPLE_CHARACTERS).unique()
    sample = heapq.nsmallest(_SAMPLE_TEXTS, starts, key=lambda text: xxhash.xxh3_64_intdigest(text.encode()))
    counts: Counter[str] = Counter()
    for text in sample:
        ranking = py3langid.rank(text)
        language, score = ranking[0]
        if language != _NO_LANGUAGE and any(map(str.isalpha, text)):
            counts[language if score - dict(ranking)[ENGLISH] > _MARGIN else ENGLISH] += 1
    return {language: count / counts.total() for language, count in counts.most_common()}
