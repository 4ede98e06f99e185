# Skip-gram fastText, trained on the training split's text.
_target_: embedgrid.vectors.training.skipgram.LocalFastText
dim: 64
window: 10
epochs: 3  # a small corpus gets more
min_count: 5  # waived for the 2,000 most frequent words
max_words: 100000
negative: 3  # noise words per pair
sample: 0.0001  # words above this share of the text are thinned out
learning_rate: 0.05
min_ngram: 4
max_ngram: 5
buckets: 50000  # rows that the character n-grams share
