"""The texts themselves, for a scikit-learn pipeline that makes its own features."""

from dataclasses import dataclass

import numpy as np

from embedgrid.features.base import Features
from embedgrid.text.documents import Documents


@dataclass(eq=False)
class RawText(Features):
    is_numeric = False

    def encode(self, documents: Documents) -> np.ndarray:
        return np.array(documents.texts.to_list(), dtype=object)
