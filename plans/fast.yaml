# The fast plan: the linear and Naive Bayes candidates, with no word vectors and no download.
seed: 42

cv:
  folds: 5
  stratified: true
  metric: macro_f1  # ranks the candidates; or accuracy, balanced_accuracy

datasets: [sample]  # files in conf/dataset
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

# The candidates whose out-of-fold scores make the blend; [] for none.
blend: [tfidf+naive_bayes, complement_nb, word_ngrams+svm, char_ngrams+svm, nbsvm]

# Every embedding x weighting x model, on these data sets.
grid:
  datasets: []
  embeddings: []
  weightings: [mean, tfidf, sif]
  models: [xgboost]
