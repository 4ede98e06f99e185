# GloVe, trained on the training split's text.
_target_: embedgrid.vectors.training.glove.LocalGlove
dim: 64
window: 30
epochs: 3  # sweeps of alternating least squares
min_count: 5  # waived for the 2,000 most frequent words
max_words: 30000
x_max: 10.0  # pairs counted this often get full weight
ridge: 0.3  # the L2 penalty on the vectors
