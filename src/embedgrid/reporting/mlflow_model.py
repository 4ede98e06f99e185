"""The MLmodel file of a format 1 model names this module as its loader."""

from embedgrid.inference.mlflow_loader import _load_pyfunc

__all__ = ["_load_pyfunc"]
