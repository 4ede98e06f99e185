"""From a source to a checked table of text, label and split."""
