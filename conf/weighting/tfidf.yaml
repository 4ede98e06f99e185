# Weighted by count x idf.
_target_: embedgrid.features.weightings.Tfidf
idf: true
