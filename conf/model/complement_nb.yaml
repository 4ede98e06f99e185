# Complement Naive Bayes (Rennie et al. 2003).
defaults:
  - override /features@_global_.features: log_tfidf

_target_: embedgrid.models.naive_bayes.ComplementNaiveBayes
alpha: [1.0, 0.3, 0.1, 0.03, 0.01]  # one value, or several to try in order inside each fold
