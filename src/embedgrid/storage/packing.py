"""Lossless compression of the large arrays that have a pattern, such as sorted keys and rounded weights."""

from math import prod
from typing import Any

import numpy as np
from backports import zstd

_LEVEL = 1  # Higher ones save little more, and every candidate of a study is packed.
_LEAST_BYTES = 16_384
_SAMPLE_ITEMS = 16_384
_WORTHWHILE = 0.7  # An array that keeps more of its size than this, as word vectors do, is quicker to read as it is.


def packed(array: np.ndarray) -> tuple[np.ndarray, dict[str, Any]] | None:
    """The compressed bytes, and what `unpacked` needs to know of them. None if that is not worth the time."""
    if array.nbytes < _LEAST_BYTES:
        return None
    items = np.ascontiguousarray(array).reshape(-1)
    sample = items[len(items) // 2 :][:_SAMPLE_ITEMS]
    layouts = ("planes", "items", "differences") if items.dtype.kind in "iu" else ("planes", "items")
    sizes = {layout: len(_compressed(sample, layout)) for layout in layouts}
    layout = min(sizes, key=sizes.__getitem__)
    if sizes[layout] > _WORTHWHILE * sample.nbytes:
        return None
    description = {"dtype": array.dtype.str, "shape": list(array.shape), "layout": layout}
    return np.frombuffer(_compressed(items, layout), np.uint8), description


def unpacked(content: np.ndarray, dtype: str, shape: list[int], layout: str) -> np.ndarray:
    kind, count = np.dtype(dtype), prod(shape)
    if kind.kind not in "biuf" or count < 1:
        raise ValueError("a packed array holds no numbers")
    flat = np.frombuffer(zstd.ZstdDecompressor().decompress(content.data, count * kind.itemsize), np.uint8)
    if layout == "items":
        return flat.view(kind).reshape(shape).copy()
    items = np.stack(list(flat.reshape(kind.itemsize, count)), axis=1).view(kind).reshape(-1)
    if layout == "differences":
        np.cumsum(items, out=items)
    return items.reshape(shape)


def _compressed(items: np.ndarray, layout: str) -> bytes:
    """`planes` puts all the items' first bytes first, then their second, and so on. So does `differences`."""
    if layout == "differences":
        items = np.diff(items, prepend=items.dtype.type(0))
    if layout != "items":
        items = items.view(np.uint8).reshape(len(items), -1).T
    return zstd.compress(np.ascontiguousarray(items).reshape(-1).view(np.uint8).data, _LEVEL)
