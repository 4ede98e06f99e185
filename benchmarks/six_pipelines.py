"""What someone would write instead of `embedgrid compare --plan fast`: python benchmarks/six_pipelines.py FILE.csv"""

import sys

import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC


def best_score(rows: pd.DataFrame) -> float:
    """The best CV macro-F1 of six pipelines. Nothing is tuned, calibrated, tested or saved."""
    pipelines = [
        make_pipeline(CountVectorizer(), MultinomialNB()),
        make_pipeline(TfidfVectorizer(), MultinomialNB()),
        make_pipeline(TfidfVectorizer(sublinear_tf=True), ComplementNB()),
        make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC()),
        make_pipeline(TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True), LinearSVC()),
        make_pipeline(CountVectorizer(ngram_range=(1, 3), binary=True, min_df=2), LogisticRegression(max_iter=1000)),
    ]
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return max(
        cross_val_score(pipeline, rows["text"], rows["label"], cv=folds, scoring="f1_macro").mean()
        for pipeline in pipelines
    )


if __name__ == "__main__":
    print(best_score(pd.read_csv(sys.argv[1], keep_default_na=False)))
