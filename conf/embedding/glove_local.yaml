# GloVe, trained on the training split's text.
_target_: embedgrid.vectors.training.glove.LocalGlove
dim: 64
window: 15
epochs: 4  # sweeps of alternating least squares
min_count: 5  # waived for the 2,000 most frequent words
max_words: 50000
x_max: 10.0  # pairs counted this often get full weight
ridge: 1.0  # the L2 penalty on the vectors
