"""Finding numbers in a sorted array."""

from threading import Lock
from typing import Any

import numpy as np

# Fewer keys than this are found by bisection, so labelling a few texts never waits for a hash table to be built.
_FEW_KEYS = 4096
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # Times 2 ** 64. Multiplying by it scatters keys that are close.
_LEAST_SLOTS_PER_KEY = 4


class KeyTable:
    """A hash table with linear probing, in which all the wanted keys take each step together. Keys are int64."""

    def __init__(self, keys: np.ndarray) -> None:
        self._keys = keys
        self._bits = (len(keys) * _LEAST_SLOTS_PER_KEY).bit_length()
        self._positions: np.ndarray | None = None  # For each slot: the position of its key, or -1.
        self._building = Lock()

    def find(self, wanted: np.ndarray) -> np.ndarray:
        """Each key's position, or -1."""
        if not len(self._keys):
            return np.full(len(wanted), -1)
        if len(wanted) < _FEW_KEYS:
            places = self._keys.searchsorted(wanted)
            return np.where(self._keys.take(places, mode="clip") == wanted, places, -1)
        with self._building:
            if self._positions is None:
                self._positions = self._filled()
        slots = self._first_slots(wanted)
        found = self._positions.take(slots)
        searching = np.flatnonzero((self._keys.take(found) != wanted) & (found >= 0))
        while len(searching):
            slots[searching] += 1
            found[searching] = tried = self._positions.take(slots[searching], mode="wrap")
            searching = searching[(self._keys.take(tried) != wanted[searching]) & (tried >= 0)]
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        return KeyTable, (self._keys,)

    def _first_slots(self, keys: np.ndarray) -> np.ndarray:
        slots = keys.view(np.uint64) * _GOLDEN_RATIO
        slots >>= np.uint64(64 - self._bits)
        return slots.view(np.int64)

    def _filled(self) -> np.ndarray:
        positions = np.full(1 << self._bits, -1, np.int32)
        waiting, slots = np.arange(len(self._keys), dtype=np.int32), self._first_slots(self._keys)
        positions[slots] = waiting  # Of the keys that want the same slot, one gets it.
        while len(lost := np.flatnonzero(positions.take(slots) != waiting)):
            waiting, slots = waiting[lost], (slots[lost] + 1) % len(positions)
            is_free = positions.take(slots) < 0
            positions[slots[is_free]] = waiting[is_free]
        return positions
