# The input of the CBOW classifier.
_target_: embedgrid.features.first_tokens.FirstTokens
max_words: 30000  # the most frequent, <unk> included
max_tokens: 1024
