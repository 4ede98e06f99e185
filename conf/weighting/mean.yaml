# The plain average.
_target_: embedgrid.features.weightings.Mean
