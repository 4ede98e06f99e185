"""PCA and logistic regression, with the number of components found by a grid search inside the training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from embedgrid.corpora.splits import assign_folds
from embedgrid.features.base import Features, Matrix
from embedgrid.models.base import Model, Training
from embedgrid.models.logistic import by_class
from embedgrid.models.planes import Plane
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.settings import positive_values, require_count, require_positive
from embedgrid.storage.components import learned


@dataclass(eq=False)
class PcaLogistic(Model):
    libraries = ("scikit-learn",)

    components: int | tuple[int, ...] = (4, 8, 16, 32, 64, 128)
    search_folds: int = 3
    max_iter: int = 10_000
    tol: float = 0.1
    plane_: Plane = learned()
    search_: dict[str, Any] = learned()

    def __post_init__(self) -> None:
        positive_values("components", self.components)
        require_count("search_folds", self.search_folds, 2)
        require_count("max_iter", self.max_iter)
        require_positive("tol", self.tol)

    def check(self, features: Features) -> None:
        if not features.signed:
            raise InputError("pca_logistic needs document vectors; use features=embedding")

    def fit(self, matrix: Matrix, training: Training) -> None:
        from sklearn.decomposition import PCA
        from sklearn.linear_model import LogisticRegression
        from sklearn.model_selection import GridSearchCV, PredefinedSplit
        from sklearn.pipeline import make_pipeline

        folds = assign_folds(training.labels, training.groups, self.search_folds, training.seed + 1)
        if any(len(np.unique(training.labels[folds != fold])) < 2 for fold in range(self.search_folds)):
            raise InputError("pca_logistic's search met a fold with only one class; add rows, or use model=logistic")
        most = min(matrix.shape[1], len(folds) - int(np.bincount(folds).max()))
        sizes = sorted({min(int(size), most) for size in positive_values("components", self.components)})
        # `tol` is for the summed loss. scikit-learn's is a mean, on which the recipe's 0.1 stops before the first step.
        regression = LogisticRegression(max_iter=self.max_iter, tol=self.tol / len(folds))
        steps = make_pipeline(PCA(svd_solver="covariance_eigh"), regression)
        search = GridSearchCV(steps, {"pca__n_components": sizes}, cv=PredefinedSplit(folds), error_score="raise")
        weights = {} if training.weights is None else {"logisticregression__sample_weight": training.weights}
        pca, regression = search.fit(matrix, training.labels, **weights).best_estimator_
        coefficients, intercepts = by_class(regression, training)
        coefficients = pca.components_.T @ coefficients
        self.plane_ = Plane(coefficients, intercepts - pca.mean_ @ coefficients)
        self.search_ = {
            "chosen": int(pca.n_components_),
            "components": sizes,
            "accuracy": search.cv_results_["mean_test_score"].tolist(),
            "accuracy_std": search.cv_results_["std_test_score"].tolist(),
            "explained_variance_ratio": PCA(svd_solver="covariance_eigh")
            .fit(matrix)
            .explained_variance_ratio_.tolist(),
        }

    def scores(self, matrix: Matrix) -> np.ndarray:
        return self.plane_.scores(matrix)

    def notes(self) -> dict[str, Any]:
        return {"chosen": {"components": self.search_["chosen"]}, "pca_search": self.search_}
