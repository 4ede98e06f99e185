# Logistic regression. Document vectors are standardised first.
defaults:
  - override /features@_global_.features: embedding

_target_: embedgrid.models.logistic.Logistic
C: [0.5, 3.0, 20.0]  # one value, or several to try in order inside each fold
