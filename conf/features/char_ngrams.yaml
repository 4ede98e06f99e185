# TF-IDF of runs of characters within words: forgiving of typos and inflection.
_target_: embedgrid.features.ngrams.Ngrams
analyzer: char_wb
ngram_range: [2, 5]
weighting: tfidf
sublinear_tf: true
min_df: 2
max_features: 2000000
