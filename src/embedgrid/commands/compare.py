"""`embedgrid compare`."""

import os
from argparse import Namespace
from pathlib import Path
from typing import Any

from embedgrid.commands.options import add_command, add_reading_options, given


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "compare", _compare, "compare classifiers on your labelled texts, and save the best")
    parser.add_argument("data", type=os.path.abspath, help="CSV, TSV, Excel, JSON, Parquet, or a folder per class")
    add_reading_options(parser)
    parser.add_argument("--label", metavar="COL", help="the column of labels")
    parser.add_argument(
        "--single-label", dest="multi_label", action="store_const", const=False, help="a label such as a|b is one class"
    )
    parser.add_argument("--group", metavar="COL", help="keep rows that share this column's value in one fold")
    parser.add_argument("--test", metavar="DATA", type=os.path.abspath, help="test rows (default: hold out a fifth)")
    parser.add_argument(
        "--plan",
        choices=("auto", "fast", "quick", "full", "best"),
        help="auto (the default) adds sentence encoders to fast, which needs no download; "
        "best spares no time; quick and full add a word-vector grid",
    )
    parser.add_argument("--metric", help="macro_f1 (the default), accuracy, balanced_accuracy or, for tags, micro_f1")
    parser.add_argument("--out", metavar="DIR", type=Path, help="the study's folder (default: NAME-study)")
    parser.add_argument("--verbose", action="store_true", help="show every stage, and DVC's own output")


def _compare(options: Namespace) -> None:
    from embedgrid.pipeline.dvc.compare_command import compare

    table = given(options, "text", "label", "group", "test", "encoding", "header_row", "multi_label")
    compare(Path(options.data), table, options.plan, given(options, "metric"), options.out, options.verbose)
