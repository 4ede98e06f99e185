# Words in any script, and each punctuation mark or emoji as a token.
_target_: embedgrid.text.regex_tokenizer.RegexTokenizer
lowercase: true
punctuation: true
