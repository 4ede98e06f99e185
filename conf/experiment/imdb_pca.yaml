# @package _global_
# TF-IDF-weighted word2vec, PCA and logistic regression. The job's folder gets pca.png.
defaults:
  - override /dataset: imdb
  - override /tokenizer: words
  - override /embedding: word2vec
  - override /weighting: tfidf
  - override /model: pca_logistic

seed: 42
