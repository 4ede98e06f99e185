"""Configuration, stages and their cache: the only code that knows Hydra and DVC."""
