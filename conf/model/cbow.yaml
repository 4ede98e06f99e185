# A linear layer on the mean of learned word embeddings, in torch.
defaults:
  - override /features@_global_.features: first_tokens

_target_: embedgrid.models.cbow.Cbow
dim: 32
epochs: 5
min_steps: 300  # small data gets more epochs, until it has had this many batches
batch_size: 128
learning_rate: 0.01
start: random  # with an embedding: frozen, tuned, projected, residual or projected_residual
