# NLTK's word_tokenize and WordNet's noun lemmas. English only; downloads 15 MB once.
_target_: embedgrid.text.nltk_tokenizer.NltkTokenizer
lowercase: true
lemmas: true
