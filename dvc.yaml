# params.yaml says what to run, and conf/ says how. Each stage depends only on its own resolved settings in data/specs.
stages:
  configure:
    cmd: embedgrid stage configure
    # It also fingerprints the installed code and your data files, which lie outside this folder.
    always_changed: true
    deps: [conf]
    # Listed for `dvc params diff` and `dvc exp show`; an edit anywhere in conf/ takes effect.
    params:
      - params.yaml:
      - conf/model/xgboost.yaml:
      - conf/model/cbow.yaml:
      - conf/model/naive_bayes.yaml:
      - conf/model/complement_nb.yaml:
      - conf/model/svm.yaml:
      - conf/model/nbsvm.yaml:
      - conf/model/logistic.yaml:
      - conf/weighting/sif.yaml:
    outs:
      # Kept between runs: where a data file is missing, as on a colleague's machine, its last spec stands.
      - data/specs:
          persist: true
    meta: {format: 2}

  fetch:
    foreach: ${datasets}
    do:
      cmd: embedgrid stage fetch ${item}
      deps:
        - data/specs/dataset/${item}.json
      outs:
        - data/corpora/${item}

  split:
    foreach: ${datasets}
    do:
      cmd: embedgrid stage split ${item}
      deps:
        - data/specs/cv.json
        - data/corpora/${item}
      outs:
        - data/folds/${item}

  tokenise:
    foreach: ${datasets}
    do:
      cmd: embedgrid stage tokenise ${item}
      deps:
        - data/specs/tokenizer.json
        - data/corpora/${item}
      outs:
        - data/tokens/${item}

  featurise:
    foreach: ${datasets}
    do:
      cmd: embedgrid stage featurise ${item}
      deps:
        - data/specs/code.json
        - data/tokens/${item}
      outs:
        - data/features/${item}

  encode:
    foreach: ${datasets}
    do:
      cmd: embedgrid stage encode ${item}
      deps:
        - data/specs/encoders.json
        - data/corpora/${item}
      outs:
        - data/encodings/${item}

  train:
    matrix:
      dataset: ${datasets}
      candidate: ${candidates}
    cmd: embedgrid stage train ${item.dataset} ${item.candidate}
    deps:
      - data/specs/candidate/${item.candidate}.json
      - data/corpora/${item.dataset}
      - data/folds/${item.dataset}
      - data/tokens/${item.dataset}
      - data/features/${item.dataset}
      - data/encodings/${item.dataset}/encoded.txt
    outs:
      - data/results/${item.dataset}/candidates/${item.candidate}

  blend:
    foreach: ${datasets}
    do:
      cmd: embedgrid stage blend ${item}
      deps:
        - data/specs/blend.json
        - data/corpora/${item}
        - data/folds/${item}
        - data/encodings/${item}/encoded.txt
        - data/results/${item}/candidates
      outs:
        - data/results/${item}/blend

  vectors:
    matrix:
      dataset: ${grid.datasets}
      embedding: ${grid.embeddings}
    cmd: embedgrid stage vectors ${item.dataset} ${item.embedding}
    deps:
      - data/specs/embedding/${item.embedding}.json
      - data/tokens/${item.dataset}
    outs:
      - data/vectors/${item.dataset}/${item.embedding}

  train_grid:
    matrix:
      dataset: ${grid.datasets}
      embedding: ${grid.embeddings}
      weighting: ${grid.weightings}
      model: ${grid.models}
    cmd: embedgrid stage train ${item.dataset} ${item.embedding}+${item.weighting}+${item.model}
    deps:
      - data/specs/candidate/${item.embedding}+${item.weighting}+${item.model}.json
      - data/corpora/${item.dataset}
      - data/folds/${item.dataset}
      - data/tokens/${item.dataset}
      - data/features/${item.dataset}
      - data/encodings/${item.dataset}/encoded.txt
      - data/vectors/${item.dataset}/${item.embedding}
    outs:
      - data/results/${item.dataset}/grid/${item.embedding}+${item.weighting}+${item.model}

  refit:
    foreach: ${datasets}
    do:
      cmd: embedgrid stage refit ${item}
      deps:
        - data/specs/refit/${item}.json
        - data/corpora/${item}
        - data/encodings/${item}/encoded.txt
        - data/results/${item}
      outs:
        - data/models/${item}

  report:
    cmd: embedgrid stage report
    deps: [data/specs/report.json, data/corpora, data/results]
    outs:
      - reports/leaderboard.csv
      - reports/report.html
      - reports/grid_boxplot.png
      - reports/grid_heatmap.png
      - reports/fold_scores.csv
      - reports/suspect_labels.csv
    metrics: [reports/metrics.json]

  publish:
    cmd: embedgrid stage publish
    # models/ and MLflow are not DVC's to restore, so this stage checks them every time.
    always_changed: true
    deps: [reports/report.html, data/models]

plots:
  - reports/grid_boxplot.png
  - reports/grid_heatmap.png
  - reports/fold_scores.csv:
      title: Fold scores
      template: conf/fold_scores.vega.json
      x: score
      y: candidate
