"""The commands that use a saved model."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from embedgrid.commands.options import OneOrMore, add_allow_option, add_command, add_reading_options, given


def add_commands(commands: Any) -> None:
    predict = add_command(commands, "predict", _predict, "label a file of texts with a saved model")
    predict.add_argument("model", type=Path, help="a saved model's folder, such as models/imdb")
    predict.add_argument("data", nargs="?", default="-", help="a table, or a file of lines (default: standard input)")
    predict.add_argument("--output", metavar="FILE", type=Path, help="default: standard output")
    predict.add_argument("--format", choices=("csv", "jsonl"), help="of the output (default: by its name, else csv)")
    _add_precision_option(predict)
    predict.add_argument("--top", metavar="K", type=int, help="add the answer and its runners-up, K in all")
    predict.add_argument("--explain", action="store_true", help="add the words that most drove each answer")
    add_reading_options(predict)
    add_allow_option(predict)

    evaluate = add_command(commands, "evaluate", _evaluate, "score a saved model, or two, on newly labelled rows")
    evaluate.add_argument("models", metavar="model", nargs="+", help="a saved model's folder; name two to compare them")
    evaluate.add_argument("data", help="a table of texts and labels, or a folder per class")
    evaluate.add_argument("--label", metavar="COL", action=OneOrMore, help="the column of labels, or one for each tag")
    evaluate.add_argument("--metric", help="the one that decides between two models (default: their study's)")
    _add_precision_option(evaluate)
    add_reading_options(evaluate)
    add_allow_option(evaluate)

    summary = "list the words that a model holds nearest to a word"
    neighbours = add_command(commands, "neighbours", _neighbours, summary)
    neighbours.add_argument("model", type=Path)
    neighbours.add_argument("word")
    neighbours.add_argument("--count", type=int, default=10)
    add_allow_option(neighbours)


def _add_precision_option(parser: ArgumentParser) -> None:
    summary = "answer only where at least this share of the answers will be right, such as 0.95"
    parser.add_argument("--precision", metavar="P", type=float, help=summary)


def _predict(options: Namespace) -> None:
    from embedgrid.inference.answers import Answerer
    from embedgrid.inference.label_file import label_file
    from embedgrid.inference.saving import load_model

    model = Answerer(load_model(options.model, options.allow), options.precision, options.top, options.explain)
    if options.precision:
        print(model.promise(), file=sys.stderr)
    source = None if options.data == "-" else Path(options.data)
    label_file(model, source, options.output, options.text, options.encoding, options.header_row, options.format)


def _evaluate(options: Namespace) -> None:
    from embedgrid.evaluation.saved_models import evaluate

    settings = given(options, "text", "label", "metric", "precision", "encoding", "header_row", "allow")
    print(evaluate(options.models, options.data, **settings))


def _neighbours(options: Namespace) -> None:
    from embedgrid.inference.saving import load_model
    from embedgrid.runtime.settings import require_count

    require_count("--count", options.count)
    for word, cosine in load_model(options.model, options.allow).neighbours(options.word, options.count):
        print(f"{word}\t{cosine:.3f}")
