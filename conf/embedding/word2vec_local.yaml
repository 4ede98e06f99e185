# Skip-gram word2vec, trained on the training split's text.
_target_: embedgrid.vectors.training.skipgram.LocalWord2Vec
dim: 64
window: 10
epochs: 3  # a small corpus gets more
min_count: 5  # waived for the 2,000 most frequent words
max_words: 100000
negative: 3  # noise words per pair
sample: 0.0001  # words above this share of the text are thinned out
learning_rate: 0.05
