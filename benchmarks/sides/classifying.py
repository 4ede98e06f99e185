"""Raw training texts to a model, and on to its labels for the raw test texts."""

from typing import Any

from benchmarks.sides.plain_words import spaced
from benchmarks.sides.task import Outputs, Task


def embedgrid(task: Task) -> Outputs:
    from sklearn.pipeline import make_pipeline

    from embedgrid import NbSvmClassifier, NgramVectorizer

    return fit_and_score(task, make_pipeline(NgramVectorizer((1, 2), "binary", min_df=20), NbSvmClassifier(C=0.1)))


def fasttext(task: Task, cores: int) -> Outputs:
    from fasttext import train_supervised

    texts, labels, test, path = task.texts(), task.labels(), task.texts("test"), task.folder / "fasttext.txt"
    with task.timed():
        lines = (f"__label__{label} {spaced(text)}\n" for text, label in zip(texts, labels, strict=True))
        path.write_text("".join(lines), encoding="utf-8")
        model = train_supervised(str(path), wordNgrams=2, dim=10, lr=1.0, epoch=5, thread=cores, verbose=0)
        called, _ = model.predict([spaced(text) for text in test])
    return {"accuracy": task.accuracy([int(best.removeprefix("__label__")) for (best,) in called])}


def fit_and_score(task: Task, estimator: Any) -> Outputs:
    texts, labels, test = task.texts(), task.labels(), task.texts("test")
    with task.timed():
        predicted = estimator.fit(texts, labels).predict(test)
    return {"accuracy": task.accuracy(predicted)}
