# @package _global_
# Optuna searches XGBoost's settings for the best CV score. It needs the optuna extra.
defaults:
  - override /model: xgboost
  - override /hydra/sweeper: optuna

hydra:
  mode: MULTIRUN
  sweeper:
    direction: maximize
    n_trials: 30
    n_jobs: 1  # trials asked for at a time; raise it for a parallel launcher
    max_failure_rate: 1.0  # a failed trial is left out, and the search goes on
    sampler:
      seed: 42  # a search that is started again asks for the same trials, and finds them in the cache
    params:
      model.max_depth: range(2, 8)
      model.learning_rate: tag(log, interval(0.02, 0.3))
      model.subsample: interval(0.5, 1.0)
      model.colsample_bynode: interval(0.1, 1.0)
      model.min_child_weight: tag(log, interval(0.5, 20.0))
      model.reg_lambda: tag(log, interval(0.1, 30.0))
