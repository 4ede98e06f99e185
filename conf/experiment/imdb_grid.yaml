# @package _global_
# Three pretrained sets x three weightings, with 300 trees of depth 5 and otherwise XGBoost's defaults. Run it with -m.
defaults:
  - override /dataset: imdb
  - override /tokenizer: words
  - override /embedding: word2vec
  - override /model: xgboost

cv:
  folds: 10
model:
  n_estimators: 300
  max_depth: 5
  learning_rate: 0.3
  max_bin: 256
  subsample: 1.0
  colsample_bytree: 1.0
  colsample_bynode: 1.0
  min_child_weight: 1.0
  column_groups: 1
  bin_sample: null

hydra:
  sweeper:
    params:
      embedding: word2vec,glove,fasttext
      weighting: mean,tfidf,sif
