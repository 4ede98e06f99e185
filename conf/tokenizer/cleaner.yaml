# Lower case, without stop words and ASCII punctuation.
_target_: embedgrid.text.cleaner.Cleaner
stop_words: null  # NLTK's English list
