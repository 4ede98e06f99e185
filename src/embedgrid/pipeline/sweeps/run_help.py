"""`embedgrid run --help`, written without Hydra so that it comes at once."""

import textwrap
from pathlib import Path

from embedgrid.pipeline import layout
from embedgrid.study.templates import TEMPLATE

_HELP = """\
usage: embedgrid run [-m] [KEY=VALUE ...]

Cross-validate, test and save one candidate; with -m, every combination of the listed values.

  embedgrid run features=tfidf model=naive_bayes cv.folds=10
  embedgrid run dataset=table dataset.path=tickets.csv model=nbsvm
  embedgrid run -m weighting=mean,tfidf,sif model.max_depth=3,5 hydra/launcher=joblib
  embedgrid run -m +experiment=xgboost_search

Choices, each a file in {conf}:
{choices}

Settings:
  GROUP.KEY=VALUE   any key in the chosen file, such as model.max_depth=3
  seed, cv.folds, cv.stratified, cv.metric, device=auto|cpu|cuda
  hydra/launcher=joblib|ray|submitit_slurm   where a sweep's jobs run (default: here, in turn)

Options:
  -m, --multirun    run a sweep; jobs that are finished already come from the cache
  --cfg job         print the settings, and run nothing
  --hydra-help      list Hydra's other options

Results go to outputs/, or to multirun/ for a sweep, and to MLflow (`embedgrid ui`)."""


def run_help() -> str:
    conf = layout.CONF if layout.is_study(Path()) else TEMPLATE / layout.CONF
    lines = []
    for group in sorted(path for path in conf.iterdir() if any(path.glob("*.yaml"))):
        key = "+experiment" if group.name == "experiment" else group.name
        names = ", ".join(sorted(path.stem for path in group.glob("*.yaml")))
        lines.append(textwrap.fill(names, 100, initial_indent=f"  {key + '=':<14}", subsequent_indent=" " * 16))
    return _HELP.format(conf=conf, choices="\n".join(lines))
