"""Embedding sources that learn their vectors from the training texts, without labels."""
