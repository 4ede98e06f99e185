"""Giving a text's embedding and its inner layers an equal say."""

import numpy as np

from embedgrid.features.encoders.reader import PARTS

_LEAST_SPREAD = 0.2  # Times the median. Some dimensions barely vary, and scaling them up would only add noise.


def view_statistics(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's centre and scale. The embedding keeps the proportions that it was trained to have."""
    width = vectors.shape[1] // PARTS
    centre = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    spreads = np.sqrt(np.square(vectors[:, width:] - centre[width:]).mean(axis=0))
    least = max(_LEAST_SPREAD * float(np.median(spreads)), 1e-6)
    return centre, np.concatenate([np.ones(width, np.float32), 1 / spreads.clip(least)])


def balanced_views(vectors: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Rows of length 1, of which each view has half of the square."""
    matrix = vectors.astype(np.float32)
    matrix -= centre
    matrix *= scale
    for view in np.hsplit(matrix, [matrix.shape[1] // PARTS]):
        view /= np.sqrt(2 * np.square(view).sum(axis=1, keepdims=True)).clip(1e-12)
    return matrix
