# A linear SVM with the squared hinge loss.
defaults:
  - override /features@_global_.features: word_ngrams

_target_: embedgrid.models.svm.Svm
C: [0.1, 0.4, 1.6, 6.4]  # one value, or several to try in order inside each fold
