# The full plan: IMDB, 20 Newsgroups and pretrained vectors. It downloads about 5.3 GB.
seed: 42

cv:
  folds: 10
  stratified: true
  metric: macro_f1  # ranks the candidates; or accuracy, balanced_accuracy

datasets: [imdb, newsgroups]  # files in conf/dataset
tokenizer: regex

# Each is MODEL or FEATURES+MODEL, from conf/features and conf/model, and runs on every data set.
candidates:
  - majority
  - counts+naive_bayes
  - tfidf+naive_bayes
  - complement_nb
  - word_ngrams+svm
  - char_ngrams+svm
  - nbsvm
  - cbow

# The candidates whose out-of-fold scores make the blend; [] for none.
blend: [tfidf+naive_bayes, complement_nb, word_ngrams+svm, char_ngrams+svm, nbsvm]

# Every embedding x weighting x model, on these data sets.
grid:
  datasets: [imdb]  # add newsgroups for the grid on 20 classes, which is slow
  embeddings: [word2vec, glove, fasttext]
  weightings: [mean, tfidf, sif]
  models: [xgboost]
