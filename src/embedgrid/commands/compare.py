"""`embedgrid compare`."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from embedgrid.commands.options import OneOrMore, add_command, add_reading_options, given
from embedgrid.corpora.column_settings import DATE_ORDERS, DECIMALS


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "compare", _compare, "compare classifiers on your labelled texts, and save the best")
    parser.add_argument("data", type=os.path.abspath, help="CSV, TSV, Excel, JSON, Parquet, or a folder per class")
    add_reading_options(parser)
    _add_column_options(parser)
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


def _add_column_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--label", metavar="COL", action=OneOrMore, help="the column of labels; repeat it where each holds a tag")
    labels = parser.add_mutually_exclusive_group().add_argument
    labels("--multi-label", metavar="SEP", nargs="?", const=True, help="rows have tags, joined by SEP (default: found)")
    labels("--single-label", dest="multi_label", action="store_const", const=False, help="a label a|b is one class")
    add("--with", dest="with_columns", metavar="COL", action="append", help="also learn from a category or a number")
    add("--decimal", choices=DECIMALS, help="the decimal mark of --with columns, where the numbers do not show it")
    add("--group", metavar="COL", help="keep rows that share this column's value in one fold")
    add("--time", metavar="COL", help="test on the latest rows, and validate forwards in time")
    add("--dates", choices=DATE_ORDERS, help="how to read 01/02/2024, where the dates do not show it")


def _compare(options: Namespace) -> None:
    from embedgrid.pipeline.dvc.compare_command import compare

    table = given(options, "text", "label", "multi_label", "with_columns", "decimal", "group", "time", "dates")
    table |= given(options, "test", "encoding", "header_row")
    compare(Path(options.data), table, options.plan, given(options, "metric"), options.out, options.verbose)
