"""Cross-validation, metrics and paired comparison."""
