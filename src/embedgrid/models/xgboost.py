"""Gradient-boosted trees."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from embedgrid.features.base import Matrix
from embedgrid.models.base import Model, Training, class_columns, class_scores
from embedgrid.runtime.devices import tried_device
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.settings import require_count, require_positive
from embedgrid.runtime.threads import thread_count
from embedgrid.storage.components import learned
from embedgrid.tasks.one_label import log_softmax

_OWN_SETTINGS = ("n_estimators", "column_groups", "bin_sample")
# Narrower groups cost accuracy: a point, for 64 dimensions in ten groups.
_LEAST_GROUP_COLUMNS = 30
# XGBoost cannot be asked: it falls back to the CPU with a warning, so see where a tiny fit ends up.
_GPU_TRIAL = """
import json, sys, xgboost
booster = xgboost.train({"device": "cuda"}, xgboost.DMatrix([[0.0], [1.0]], [0, 1]), 1)
sys.exit(not json.loads(booster.save_config())["learner"]["generic_param"]["device"].startswith("cuda"))
"""


@dataclass(eq=False)
class XGBoost(Model):
    """All settings but the last two are XGBoost's. Listing them catches a misspelt one, which XGBoost would accept.

    XGBoost counts every column into its histograms, whichever ones `colsample_*` lets a tree use. So each of
    `column_groups` groups of columns gets a booster of its own, and they take turns to lower one loss.
    """

    libraries = ("xgboost",)
    uses_device = True
    takes_many_labels = True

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
    column_groups: int = 1
    bin_sample: int | None = None  # How many rows set the bins' edges; None is all.
    start_: np.ndarray = learned()  # The margins before any tree.
    trees_: list[np.ndarray] = learned()  # Each group's booster, as the bytes of XGBoost's UBJSON.

    def __post_init__(self) -> None:
        require_count("n_estimators", self.n_estimators)
        require_count("max_depth", self.max_depth)
        require_count("max_bin", self.max_bin, 2)
        require_count("column_groups", self.column_groups)
        if self.bin_sample is not None:
            require_count("bin_sample", self.bin_sample, 2)
        for name in ("learning_rate", "subsample", "colsample_bytree", "colsample_bylevel", "colsample_bynode"):
            require_positive(name, getattr(self, name), most=1)
        for name in ("min_child_weight", "gamma", "reg_alpha", "reg_lambda"):
            if getattr(self, name) != 0:
                require_positive(name, getattr(self, name))

    def pick_device(self, wanted: str) -> str:
        return tried_device(wanted, "XGBoost", _GPU_TRIAL)

    def fit(self, matrix: Matrix, training: Training) -> None:
        xgboost = _library()
        targets = class_columns(training).astype(np.float32)
        outputs = targets.shape[1]
        priors = np.log(training.class_sizes()[-outputs:] + 1, dtype=np.float32)
        is_softmax = training.task.is_exclusive and outputs > 1
        weights = training.row_weights()[:, None]
        self.start_ = priors - (priors.mean() if is_softmax else np.log(((1 - targets) * weights).sum(axis=0) + 1))
        settings = {name: getattr(self, name) for name in _PASSED_ON} | {"num_target": outputs, "base_score": 0}
        # One thread for each fold is faster than sharing them, and gives the same trees on any number of cores.
        settings |= {"device": training.device, "seed": training.seed, "nthread": 1}
        groups = [self._binned(group) for group in _grouped(matrix, min(self.column_groups, self.n_estimators))]
        boosters = [xgboost.Booster(settings, [group]) for group in groups]

        margins = np.zeros_like(targets) + self.start_
        parts = np.zeros((len(groups), *targets.shape), np.float32)
        for step in range(self.n_estimators):
            turn, group = divmod(step, len(groups))
            gradients, curvatures = _log_loss_derivatives(margins, targets, is_softmax)
            boosters[group].boost(groups[group], turn, grad=gradients * weights, hess=curvatures * weights)
            margins -= parts[group]
            parts[group] = boosters[group].predict(groups[group], validate_features=False, strict_shape=True)
            margins += parts[group]
        self.trees_ = [np.frombuffer(booster.save_raw("ubj"), np.uint8) for booster in boosters]
        vars(self).pop("_boosters", None)

    def scores(self, matrix: Matrix) -> np.ndarray:
        margins = np.zeros((matrix.shape[0], len(self.start_))) + self.start_
        if len(margins):
            for booster, group in zip(self._boosters, _grouped(matrix, len(self.trees_)), strict=True):
                margins += booster.inplace_predict(group, strict_shape=True)
        return class_scores(margins)

    def _binned(self, matrix: Matrix) -> Any:
        xgboost = _library()
        binned = partial(xgboost.QuantileDMatrix, max_bin=self.max_bin, nthread=1)
        # A sample of a sparse matrix would miss its rare columns.
        if self.bin_sample is None or not isinstance(matrix, np.ndarray):
            return binned(matrix)
        return binned(matrix, ref=binned(matrix[:: -(-len(matrix) // self.bin_sample)]))

    @cached_property
    def _boosters(self) -> list[Any]:
        xgboost = _library()
        return [xgboost.Booster({"nthread": thread_count()}, model_file=bytearray(trees)) for trees in self.trees_]


_PASSED_ON = [field.name for field in fields(XGBoost) if field.init and field.name not in _OWN_SETTINGS]


def _grouped(matrix: Matrix, count: int) -> Iterator[Matrix]:
    """The columns in up to `count` groups, in the forms that XGBoost takes."""
    # XGBoost refuses a matrix with no columns, which is what a fold of empty texts gives.
    if not matrix.shape[1]:
        matrix = np.zeros((matrix.shape[0], 1), np.float32)
    count = max(1, min(count, matrix.shape[1] // _LEAST_GROUP_COLUMNS))
    for start, stop in pairwise(np.arange(count + 1) * matrix.shape[1] // count):
        group = matrix[:, start:stop]
        yield np.ascontiguousarray(group) if isinstance(group, np.ndarray) else csr_matrix(group)


def _log_loss_derivatives(margins: np.ndarray, targets: np.ndarray, is_softmax: bool) -> tuple[np.ndarray, np.ndarray]:
    """Those of `multi:softprob` before XGBoost 3.5, or else of `binary:logistic` in each column."""
    if not is_softmax:
        shares = 0.5 + 0.5 * np.tanh(0.5 * margins)
        return shares - targets, shares * (1 - shares)
    shares = np.exp(log_softmax(margins))
    return shares - targets, 2 * shares * (1 - shares)


def _library() -> Any:
    try:
        import xgboost
    except (ImportError, ValueError) as error:  # Its own error for a missing OpenMP is a ValueError.
        fix = "on macOS, run `brew install libomp`" if isinstance(error, ValueError) else "run `pip install xgboost`"
        raise InputError(f"XGBoost cannot be loaded; {fix}, or use another model") from error
    return xgboost
