# Unsupervised smooth inverse frequency (Ethayarajh 2018).
_target_: embedgrid.features.weightings.Usif
components: 5
