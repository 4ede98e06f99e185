"""The id under which each kind of component is stored.

A file holds only ids, so classes can move and be renamed. When a class's fields or their meaning change, raise its
version here and add a step to migrations.py.
"""

CLASS_BY_ID = {
    "best_class.v1": "tasks.one_label.BestClass",
    "blend.v1": "models.blend.Blend",
    "calibration.v1": "tasks.calibration.Calibration",
    "candidate.v2": "models.candidate.Candidate",
    "categories.v1": "features.table_columns.Categories",
    "cbow.v1": "models.cbow.Cbow",
    "cleaner.v1": "text.cleaner.Cleaner",
    "column.v1": "corpora.roles.Column",
    "column_features.v1": "features.columns.ColumnFeatures",
    "complement_naive_bayes.v1": "models.naive_bayes.ComplementNaiveBayes",
    "familiarity.v1": "inference.familiarity.Familiarity",
    "first_tokens.v1": "features.first_tokens.FirstTokens",
    "kernel.v1": "models.kernel.Kernel",
    "logistic.v1": "models.logistic.Logistic",
    "majority.v1": "models.majority.Majority",
    "many_labels.v1": "tasks.many_labels.ManyLabels",
    "mean.v1": "features.weightings.Mean",
    "naive_bayes.v1": "models.naive_bayes.NaiveBayes",
    "nbsvm.v1": "models.nbsvm.NbSvm",
    "ngram_index.v1": "text.ngrams.NgramIndex",
    "ngrams.v1": "features.ngrams.Ngrams",
    "nltk_tokenizer.v1": "text.nltk_tokenizer.NltkTokenizer",
    "normalised_plane.v1": "models.nbsvm.NormalisedPlane",
    "numbers.v1": "features.table_columns.Numbers",
    "one_label.v1": "tasks.one_label.OneLabel",
    "pca_logistic.v1": "models.pca_logistic.PcaLogistic",
    "plane.v1": "models.planes.Plane",
    "pooled_vectors.v2": "features.embedding.PooledVectors",
    "power_mean.v1": "features.weightings.PowerMean",
    "precision_curve.v1": "tasks.precision_curve.PrecisionCurve",
    "raw_text.v1": "features.raw_text.RawText",
    "regex_tokenizer.v2": "text.regex_tokenizer.RegexTokenizer",
    "repeated_texts.v1": "inference.repeated_texts.RepeatedTexts",
    "scikit_learn.v1": "models.scikit_learn.ScikitLearn",
    "ridge.v1": "models.ridge.Ridge",
    "sentence_encoder.v1": "features.encoders.encoder.SentenceEncoder",
    "sif.v1": "features.weightings.Sif",
    "sparse_plane.v1": "models.planes.SparsePlane",
    "static_encoder.v1": "features.sentences.StaticEncoder",
    "svm.v1": "models.svm.Svm",
    "text_model.v2": "inference.text_model.TextModel",
    "tfidf.v1": "features.weightings.Tfidf",
    "tfidf_per_token.v1": "features.weightings.TfidfPerToken",
    "thresholds.v1": "tasks.many_labels.Thresholds",
    "trained_rows.v1": "inference.trained_rows.TrainedRows",
    "transformer.v1": "features.sentences.Transformer",
    "usif.v1": "features.weightings.Usif",
    "vocabulary.v1": "text.vocabulary.Vocabulary",
    "word_table.v1": "features.word_table.WordTable",
    "xgboost.v1": "models.xgboost.XGBoost",
}
# "embedgrid", except in the copy of this code that an exported model carries.
PACKAGE = __name__.removesuffix(".storage.ids")
ID_BY_CLASS = {f"{PACKAGE}.{path}": name for name, path in CLASS_BY_ID.items()}
# A component from outside the package is stored under this prefix and its class's path.
OUTSIDE = "class:"
