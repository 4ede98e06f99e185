"""The scikit-learn estimators: thin wrappers around the code that the pipeline runs."""
