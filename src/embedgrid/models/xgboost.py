"""Gradient-boosted trees."""

import json
import warnings
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from embedgrid.features.base import Matrix
from embedgrid.models.base import Model, Training
from embedgrid.runtime.devices import pick_device
from embedgrid.runtime.settings import require_count, require_positive
from embedgrid.runtime.stored import learned
from embedgrid.runtime.threads import thread_count


@dataclass(eq=False)
class XGBoost(Model):
    """The settings are XGBoost's own. Listing them here is what catches a misspelt one, which XGBoost would accept."""

    library = "xgboost"

    n_estimators: int = 100
    max_depth: int = 6
    learning_rate: float = 0.3
    max_bin: int = 256
    subsample: float = 1.0
    colsample_bytree: float = 1.0
    colsample_bylevel: float = 1.0
    colsample_bynode: float = 1.0
    min_child_weight: float = 1.0
    gamma: float = 0.0
    reg_alpha: float = 0.0
    reg_lambda: float = 1.0
    trees_: np.ndarray = learned()  # The booster, as the bytes of XGBoost's UBJSON.

    def __post_init__(self) -> None:
        require_count("n_estimators", self.n_estimators)
        require_count("max_depth", self.max_depth)
        require_count("max_bin", self.max_bin, 2)
        for name in ("learning_rate", "subsample", "colsample_bytree", "colsample_bylevel", "colsample_bynode"):
            require_positive(name, getattr(self, name), most=1)
        for name in ("min_child_weight", "gamma", "reg_alpha", "reg_lambda"):
            if getattr(self, name) != 0:
                require_positive(name, getattr(self, name))

    def pick_device(self, wanted: str) -> str:
        return pick_device(wanted, "XGBoost", wanted != "cpu" and _has_cuda())

    def fit(self, matrix: Matrix, training: Training) -> None:
        import xgboost

        settings = {field.name: getattr(self, field.name) for field in fields(self) if field.init}
        rounds = settings.pop("n_estimators")
        if training.classes == 2:
            settings |= {
                "objective": "binary:logistic",
                "base_score": (training.labels.sum() + 1) / (matrix.shape[0] + 2),
            }
        else:
            settings |= {"objective": "multi:softprob", "num_class": training.classes}
        # One thread for each fold is faster than sharing them, and gives the same trees on any number of cores.
        settings |= {"device": training.device, "seed": training.seed, "nthread": 1}
        data = xgboost.QuantileDMatrix(_for_xgboost(matrix), training.labels, max_bin=self.max_bin, nthread=1)
        self.trees_ = np.frombuffer(xgboost.train(settings, data, rounds).save_raw("ubj"), np.uint8)
        vars(self).pop("_booster", None)

    def scores(self, matrix: Matrix) -> np.ndarray:
        if not matrix.shape[0]:
            return self.scores(np.zeros((1, matrix.shape[1]), np.float32))[:0]
        margins: np.ndarray = self._booster.inplace_predict(_for_xgboost(matrix), predict_type="margin")
        return margins[:, None] * [-0.5, 0.5] if margins.ndim == 1 else margins.astype(np.float64)

    @cached_property
    def _booster(self) -> Any:
        import xgboost

        return xgboost.Booster({"nthread": thread_count()}, model_file=bytearray(self.trees_))


def _for_xgboost(matrix: Matrix) -> Matrix:
    # XGBoost refuses a matrix with no columns, which is what a fold of empty texts gives.
    if not matrix.shape[1]:
        return np.zeros((matrix.shape[0], 1), np.float32)
    return matrix if isinstance(matrix, np.ndarray) else csr_matrix(matrix)


def _has_cuda() -> bool:
    import xgboost

    if not xgboost.build_info()["USE_CUDA"]:
        return False
    # XGBoost cannot be asked: it falls back to the CPU with a warning, so see where a tiny fit ends up.
    with warnings.catch_warnings(action="ignore"):
        booster = xgboost.train({"device": "cuda"}, xgboost.DMatrix(np.zeros((1, 1)), [0]), 1)
    return bool(json.loads(booster.save_config())["learner"]["generic_param"]["device"].startswith("cuda"))
