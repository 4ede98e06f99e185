"""Finding numbers in a sorted array."""

from threading import Lock
from typing import Any

import numpy as np

# Fewer keys than this are found by bisection sooner than pandas can be called, let alone build its table.
_FEW_KEYS = 4096


class KeyTable:
    def __init__(self, keys: np.ndarray) -> None:
        self._keys = keys
        self._hashed: Any = None
        self._building = Lock()

    def find(self, wanted: np.ndarray) -> np.ndarray:
        """Each key's position, or -1."""
        if len(wanted) < _FEW_KEYS and len(self._keys):
            places = self._keys.searchsorted(wanted)
            return np.where(self._keys.take(places, mode="clip") == wanted, places, -1)
        import pandas as pd

        with self._building:
            if self._hashed is None:
                self._hashed = pd.Index(self._keys, copy=False)
                self._hashed.get_indexer(pd.Index([0]))  # The hash table is built on first use, which must not race.
        return np.asarray(self._hashed.get_indexer(pd.Index(wanted, copy=False)))

    def __reduce__(self) -> tuple[Any, ...]:
        return KeyTable, (self._keys,)
