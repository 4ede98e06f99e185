"""From documents to the matrix that a model learns from."""
