# One candidate. params.yaml owns the seed, cv, the tokenizer and the data sets; `plan` brings them in.
# Each model's file names the features that it gets unless you choose others.
defaults:
  - plan
  - embedding: null
  - weighting: null
  - features: null
  - model: xgboost
  - runs
  - _self_

device: auto  # auto, cpu or cuda
