# The tutorials' TF-IDF, which squares the counts. For comparison only.
_target_: embedgrid.features.weightings.TfidfPerToken
idf: true
