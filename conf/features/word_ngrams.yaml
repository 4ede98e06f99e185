# TF-IDF of words and word pairs.
_target_: embedgrid.features.ngrams.Ngrams
analyzer: word
ngram_range: [1, 2]
weighting: tfidf
sublinear_tf: true
min_df: 2
max_features: 2000000
