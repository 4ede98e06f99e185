# Kernel ridge regression, for sentence encoders and other dense vectors.
defaults:
  - override /features@_global_.features: minilm

_target_: embedgrid.models.ridge.Ridge
alpha: [0.1, 0.3, 1.0, 3.0]  # the penalty: one value, or several for cross-validation to choose from
max_landmarks: 3000  # the most training vectors that the model keeps and compares a new text with
class_names: true  # with a sentence encoder, each class's name is one more example of it
