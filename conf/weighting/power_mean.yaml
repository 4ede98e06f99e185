# The mean, minimum and maximum of each dimension (Rueckle et al. 2018).
_target_: embedgrid.features.weightings.PowerMean
