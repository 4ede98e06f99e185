"""The scores that models are tuned for and ranked by. They equal scikit-learn's."""

import numpy as np

METRICS = ("macro_f1", "accuracy", "balanced_accuracy")


def score(metric: str, labels: np.ndarray, predicted: np.ndarray) -> float:
    right = labels == predicted
    if metric == "accuracy":
        return float(right.mean())
    classes = int(max(labels.max(), predicted.max())) + 1
    hits, actual, called = (np.bincount(each, minlength=classes) for each in (labels[right], labels, predicted))
    divisors = actual if metric == "balanced_accuracy" else (actual + called) / 2
    return float((hits[divisors > 0] / divisors[divisors > 0]).mean())
