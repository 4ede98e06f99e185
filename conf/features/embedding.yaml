# A weighted average of word vectors.
defaults:
  - override /embedding@_global_.embedding: word2vec_local
  - override /weighting@_global_.weighting: mean

_target_: embedgrid.features.embedding.PooledVectors
