"""One file per model family, and the saved model."""
