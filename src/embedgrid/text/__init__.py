"""From text to token ids, counts and n-grams."""
