# PCA, then logistic regression; a grid search inside each fold picks the number of components.
defaults:
  - override /features@_global_.features: embedding

_target_: embedgrid.models.pca_logistic.PcaLogistic
components: [4, 8, 16, 32, 64, 128]
search_folds: 3
max_iter: 10000
tol: 0.1  # on the gradient of the summed loss
