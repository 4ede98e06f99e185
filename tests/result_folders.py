"""Format 1 result folders from predictions made with scikit-learn, or written by hand, for tests of what reads them."""

import numpy as np
from sklearn import metrics

from embedgrid.evaluation.result_files import load_result
from embedgrid.runtime.folders import digest, write_json

SCORERS = {
    "macro_f1": lambda labels, predicted: metrics.f1_score(labels, predicted, average="macro"),
    "accuracy": lambda labels, predicted: np.mean(labels == predicted),
    "balanced_accuracy": lambda labels, predicted: np.mean(
        [np.mean(predicted[labels == label] == label) for label in np.unique(labels)]
    ),
}


def write_result(root, name, labels, scores, *, folds=None, groups=None, **fields):
    """`scores` holds log-probabilities, or else predicted classes, which get 90% of the probability."""
    class_count = labels.max() + 1
    if scores.ndim == 1:
        scores = np.log(np.where(np.eye(class_count)[scores], 0.9, 0.1 / (class_count - 1)))
    folds = np.arange(len(labels)) % 5 if folds is None else folds
    groups = np.arange(len(labels)) if groups is None else groups
    predicted = scores.argmax(axis=1)
    by_fold = {
        metric: [float(scorer(labels[folds == fold], predicted[folds == fold])) for fold in np.unique(folds)]
        for metric, scorer in SCORERS.items()
    }
    defaults = {
        "format": 1,
        "dataset": "tickets",
        "candidate": name,
        "tokenizer": "regex",
        "features": "tfidf",
        "embedding": None,
        "weighting": None,
        "model": name.rpartition("+")[2],
        "metric": "macro_f1",
        "fold_scores": by_fold,
        "fit_seconds": 1.0,
        "cv_seconds": 4.0,
        "predict_texts_per_second": 1000.0,
        "model_bytes": 5000,
        "coverage": None,
        "history": {},
        "chosen": {},
        "classes": [f"class {index}" for index in range(class_count)],
        "fingerprint": digest(name),
        "data_fingerprint": digest(labels.tolist()),
        "folds_fingerprint": digest(folds.tolist()),
        "config": {},
    }
    for metric, values in by_fold.items():
        defaults |= {f"cv_{metric}": np.mean(values), f"cv_{metric}_std": np.std(values), f"test_{metric}": values[0]}
    folder = root / digest([name, fields])
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / "result.json", defaults | fields)
    np.savez(folder / "validation.npz", labels=labels, folds=folds, groups=groups, scores=scores.astype(np.float32))
    return load_result(folder)


def with_mistakes(labels, rows):
    """Predictions that are right, but for `rows`, which get the next class."""
    predicted = labels.copy()
    predicted[rows] = (labels[rows] + 1) % (labels.max() + 1)
    return predicted
