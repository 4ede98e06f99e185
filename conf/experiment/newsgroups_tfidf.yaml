# @package _global_
# 20 Newsgroups without headers, footers and quotes: NLTK lemmas, tfidf, multinomial Naive Bayes.
defaults:
  - override /dataset: newsgroups
  - override /tokenizer: nltk
  - override /features: tfidf
  - override /model: naive_bayes

model:
  alpha: 0.01
