# Multinomial Naive Bayes.
defaults:
  - override /features@_global_.features: counts

_target_: embedgrid.models.naive_bayes.NaiveBayes
alpha: [1.0, 0.3, 0.1, 0.03, 0.01]  # one value, or several to try in order inside each fold
