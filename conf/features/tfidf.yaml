# TF-IDF of words, as scikit-learn's defaults give it.
_target_: embedgrid.features.ngrams.Ngrams
analyzer: word
ngram_range: [1, 1]
weighting: tfidf
sublinear_tf: false
min_df: 1
max_features: 2000000
