# Always the most common class.
defaults:
  - override /features@_global_.features: counts

_target_: embedgrid.models.majority.Majority
