# An SVM on Naive Bayes-weighted features (Wang and Manning 2012).
defaults:
  - override /features@_global_.features: binary_ngrams

_target_: embedgrid.models.nbsvm.NbSvm
C: [0.1, 0.4, 1.6, 6.4]  # one value, or several to try in order inside each fold
alpha: 1.0
proportional: true  # smooth in proportion to class size; false is the paper's form
