# The texts themselves, for a scikit-learn pipeline of your own.
_target_: embedgrid.features.raw_text.RawText
