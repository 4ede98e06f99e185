# TF-IDF of words, on the logarithm of their counts.
_target_: embedgrid.features.ngrams.Ngrams
analyzer: word
ngram_range: [1, 1]
weighting: tfidf
sublinear_tf: true
min_df: 1
max_features: 2000000
