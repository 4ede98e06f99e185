"""All that knows MLflow: logging runs, the store, the UI and the model's MLflow files."""
