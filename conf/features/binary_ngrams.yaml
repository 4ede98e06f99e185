# Whether each run of one to three words occurs.
_target_: embedgrid.features.ngrams.Ngrams
analyzer: word
ngram_range: [1, 3]
weighting: binary
sublinear_tf: false
min_df: 2
max_features: 2000000
