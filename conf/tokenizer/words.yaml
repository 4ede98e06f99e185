# Words only: split on everything else.
_target_: embedgrid.text.regex_tokenizer.RegexTokenizer
lowercase: true
punctuation: false
