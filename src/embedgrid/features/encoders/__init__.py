"""Frozen sentence encoders, run by ONNX Runtime."""

from embedgrid.features.encoders.encoder import SentenceEncoder
from embedgrid.features.encoders.hub import EncoderUnavailable

__all__ = ["EncoderUnavailable", "SentenceEncoder"]
