"""From texts to vectors, with an encoder's tokenizer and network."""

from collections.abc import Iterator
from time import perf_counter

import numpy as np

from embedgrid.features.encoders.cache import Encoded
from embedgrid.features.encoders.network import Network
from embedgrid.features.encoders.windows import Windows
from embedgrid.runtime.progress import progress
from embedgrid.text.blocks import offsets_of, row_blocks

VERSION = 1  # Raise it when the same files and settings would give other vectors.
PARTS = 3  # A vector is the model's own embedding, then the means of its middle layers, then of its upper layers.
_CHUNK_CHARACTERS = 60_000  # Seconds of work: the most that an interruption loses.


def chunks(texts: list[str]) -> Iterator[list[str]]:
    """The distinct texts, those of like length together so that they fill batches. It shows the progress."""
    distinct = sorted(dict.fromkeys(texts), key=len)
    # A long text counts for less, as often only its start is read, and every core should get some texts.
    sizes = np.array([min(len(text) + 1, _CHUNK_CHARACTERS // 32) for text in distinct], np.int64)
    with progress(None, "encoding", total=len(distinct), unit=" texts") as bar:
        for block in row_blocks(offsets_of(sizes), _CHUNK_CHARACTERS):
            yield distinct[block]
            bar.update(block.stop - block.start)


def read_texts(texts: list[str], windows: Windows, network: Network) -> dict[str, Encoded]:
    """A text of several windows gets their mean. The time is shared out by the texts' tokens."""
    start = perf_counter()
    windows_by_text = windows.of(texts)
    pooled = network.pooled([ids for each in windows_by_text for ids in each])
    ends = np.cumsum([len(each) for each in windows_by_text])
    vectors = [_vector(part.mean(axis=0)) for part in np.split(pooled, ends[:-1])]
    tokens = np.array([sum(map(len, each)) for each in windows_by_text])
    seconds = (perf_counter() - start) * tokens / tokens.sum()
    return dict(zip(texts, map(Encoded, vectors, seconds.tolist()), strict=True))


def _vector(pooled: np.ndarray) -> np.ndarray:
    """The last layer says what a text is about. The ones before it keep more of its tone and form."""
    layers, embedding = pooled[:-1], pooled[-1]
    third, two_thirds = len(layers) // 3, 2 * len(layers) // 3
    middle, upper = layers[third : max(two_thirds, third + 1)], layers[two_thirds:]
    length = max(np.sqrt(np.square(embedding).sum()), 1e-12)
    return np.concatenate([embedding / length, middle.mean(axis=0), upper.mean(axis=0)]).astype(np.float16)
