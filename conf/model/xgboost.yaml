# Gradient-boosted trees. The names are XGBoost's own.
defaults:
  - override /features@_global_.features: embedding

_target_: embedgrid.models.xgboost.XGBoost
n_estimators: 300
max_depth: 5
learning_rate: 0.1
max_bin: 32
subsample: 1.0
colsample_bytree: 0.2
colsample_bylevel: 1.0
colsample_bynode: 1.0
min_child_weight: 1.0
gamma: 0.0
reg_alpha: 0.0
reg_lambda: 1.0
