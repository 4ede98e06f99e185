"""One label for a text, or several: targets, metrics, calibration and the decision."""
