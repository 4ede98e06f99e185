"""Time embedgrid beside each peer on IMDB, and print a Markdown table."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import compare_jobs, encoder_jobs, jobs
from benchmarks.grid import grid
from benchmarks.inputs import add_data_options
from benchmarks.markdown import machine, print_header
from benchmarks.race import COLUMNS, SECONDS_FOR_REPEATS, USUAL_REPEATS, Race
from benchmarks.sides.grid_cells import EMBEDDINGS, FOLDS

# The grid comes last, because it prints a table of its own after its rows.
_JOBS = (
    jobs.vectors,
    jobs.tfidf_vectors,
    jobs.ngrams,
    jobs.nltk,
    jobs.read,
    jobs.model,
    jobs.cbow,
    jobs.predict,
    compare_jobs.compare_command,
    compare_jobs.compare_in_python,
    compare_jobs.many_classes,
    compare_jobs.tags,
    encoder_jobs.encoding,
    encoder_jobs.setfit,
    grid,
)

_METHOD = """\
Times are medians of n runs, each in a new process with all the cores, and leave out imports and reading the texts.
Peers use every core where they have a setting for it; the loops, gensim's reader and scikit-learn have none.
Memory is the peak of a process and its children, imports and set-up included."""


def main() -> None:
    options = _parser().parse_args()
    with TemporaryDirectory(prefix="embedgrid-speed-") as folder:
        race = Race(Path(folder), options)
        files = [getattr(options, name) for name in EMBEDDINGS]
        print(f"{machine()}; {len(race.texts):,} training texts.", _METHOD, sep="\n")
        if any(files):
            print(f"Local vector files: {', '.join(Path(file).name for file in files if file)}.")
        print_header(*COLUMNS)
        for job in _JOBS:
            if not options.only or job.__name__ in options.only:
                job(race)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    names = [job.__name__ for job in _JOBS]
    parser.add_argument("--only", metavar="JOB", nargs="+", choices=names, help=", ".join(names))
    repeats = f"default: {USUAL_REPEATS}, or fewer once a side has taken {SECONDS_FOR_REPEATS} s; the grid runs once"
    parser.add_argument("--repeats", metavar="N", type=int, help=repeats)
    folds = "folds of each cell that the grid's slow sides run (default: 1)"
    parser.add_argument("--folds", metavar="N", type=int, choices=range(1, FOLDS + 1), default=1, help=folds)
    add_data_options(parser)
    sets = "for the setfit job: folders that each hold train.parquet and test.parquet, with a text and a label column"
    parser.add_argument("--small", metavar="PATH", nargs="+", type=os.path.abspath, default=[], help=sets)
    tagged = "for the tags job: such folders, with a text column and a labels column of tags joined by |"
    parser.add_argument("--tagged", metavar="PATH", nargs="+", type=os.path.abspath, default=[], help=tagged)
    steps = "time only N of SetFit's training steps and scale; its accuracy is then unknown (default: a whole fit)"
    parser.add_argument("--setfit-steps", metavar="N", type=int, help=steps)
    for name in EMBEDDINGS:
        kind = "binary" if name == "word2vec" else "text"
        parser.add_argument(f"--{name}", metavar="PATH", type=os.path.abspath, help=f"a {kind} vector file")
    return parser


if __name__ == "__main__":
    main()
