"""What several commands share."""

from argparse import Action, ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any


class OneOrMore(Action):
    """An option's value, or a list of its values if it is repeated."""

    def __call__(self, parser: ArgumentParser, options: Namespace, value: Any, flag: str | None = None) -> None:
        if (earlier := getattr(options, self.dest)) is not None:
            value = [*earlier, value] if isinstance(earlier, list) else [earlier, value]
        setattr(options, self.dest, value)


def add_command(commands: Any, name: str, action: Callable[[Namespace], Any] | None, summary: str) -> ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(command=action)
    return parser


def add_reading_options(parser: ArgumentParser) -> None:
    parser.add_argument("--text", metavar="COL", action=OneOrMore, help="the column of texts; repeat it for several")
    parser.add_argument("--encoding", help="of the file, such as windows-1251 (default: detected)")
    header = parser.add_mutually_exclusive_group()
    header.add_argument("--header-row", metavar="N", type=int, help="the row that holds the column names")
    header.add_argument("--no-header", dest="header_row", action="store_const", const=0, help="all rows are data")


def add_allow_option(parser: ArgumentParser) -> None:
    summary = "a class or package of your own that the model may import"
    parser.add_argument("--allow", metavar="CLASS", action="append", default=[], help=summary)


def given(options: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names if getattr(options, name) is not None}
