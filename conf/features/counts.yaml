# How often each word occurs.
_target_: embedgrid.features.ngrams.Ngrams
analyzer: word
ngram_range: [1, 1]
weighting: counts
sublinear_tf: false
min_df: 1
max_features: 2000000
