# @package _global_
# The 16-dimensional CBOW classifier on cleaned reviews. Add embedding=... model.start=... to begin from vectors.
defaults:
  - override /dataset: imdb
  - override /tokenizer: cleaner
  - override /model: cbow

features:
  max_words: 10000
  max_tokens: 256
model:
  dim: 16
  epochs: 15
  min_steps: 0
  batch_size: 128
  learning_rate: 0.001
