"""Word vectors: downloaded, read from a file or trained."""
