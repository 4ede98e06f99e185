"""The commands that use a saved model."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from embedgrid.commands.options import add_allow_option, add_command, add_reading_options


def add_commands(commands: Any) -> None:
    predict = add_command(commands, "predict", _predict, "label a file of texts with a saved model")
    predict.add_argument("model", type=Path, help="a saved model's folder, such as models/imdb")
    predict.add_argument("data", nargs="?", default="-", help="a table, or a file of lines (default: standard input)")
    predict.add_argument("--output", metavar="FILE", type=Path, help="default: standard output")
    predict.add_argument("--format", choices=("csv", "jsonl"), help="of the output (default: by its name, else csv)")
    add_reading_options(predict)
    add_allow_option(predict)

    summary = "list the words that a model holds nearest to a word"
    neighbours = add_command(commands, "neighbours", _neighbours, summary)
    neighbours.add_argument("model", type=Path)
    neighbours.add_argument("word")
    neighbours.add_argument("--count", type=int, default=10)
    add_allow_option(neighbours)


def _predict(options: Namespace) -> None:
    from embedgrid.inference.label_file import label_file
    from embedgrid.inference.saving import load_model

    model, source = load_model(options.model, options.allow), None if options.data == "-" else Path(options.data)
    label_file(model, source, options.output, options.text, options.encoding, options.header_row, options.format)


def _neighbours(options: Namespace) -> None:
    from embedgrid.inference.saving import load_model
    from embedgrid.runtime.settings import require_count

    require_count("--count", options.count)
    for word, cosine in load_model(options.model, options.allow).neighbours(options.word, options.count):
        print(f"{word}\t{cosine:.3f}")
