# Smooth inverse frequency (Arora et al. 2017).
_target_: embedgrid.features.weightings.Sif
a: 0.001
components: 1
