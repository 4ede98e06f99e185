# Gradient-boosted trees. All names but the last two are XGBoost's own.
defaults:
  - override /features@_global_.features: embedding

_target_: embedgrid.models.xgboost.XGBoost
n_estimators: 650
max_depth: 4
learning_rate: 0.12
max_bin: 32
subsample: 1.0
colsample_bytree: 1.0
colsample_bylevel: 1.0
colsample_bynode: 0.5
min_child_weight: 1.0
gamma: 0.0
reg_alpha: 0.0
reg_lambda: 1.0
column_groups: 10  # trees take turns among up to this many groups of columns; 1 is plain XGBoost
bin_sample: 1024  # training rows that set the bins' edges; null for all
