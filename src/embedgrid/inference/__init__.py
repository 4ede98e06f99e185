"""The saved model: loading it, and predicting with it."""
