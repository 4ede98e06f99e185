"""The command line. Each command imports what it needs, so that `--help` and every DVC stage start quickly."""

import argparse
import io
import os
import sys
from pathlib import Path

from embedgrid.runtime.errors import InputError

_PLANS = ("auto", "fast", "quick", "full", "best")
_INTERRUPTED = 130


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A label must not stop a run in an ASCII locale.
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        # Hydra parses `run`'s arguments itself.
        if sys.argv[1:2] == ["run"]:
            sys.exit(_run(sys.argv[2:]))
        options = _parser().parse_args()
        sys.exit(options.command(options))
    except BrokenPipeError:
        os._exit(1)  # As after `| head`. Exiting normally would flush, and fail again.
    except (InputError, OSError) as error:
        sys.exit(f"embedgrid: {error}")
    except KeyboardInterrupt:
        print("embedgrid: interrupted; finished work is kept", file=sys.stderr, flush=True)
        os._exit(_INTERRUPTED)  # Exiting normally would wait for the folds that are still running.


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "embedgrid", description="Which cheap text classifier should I use on this data, and how sure can I be?"
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, action: object, summary: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(command=action)
        return subparser

    compare = command("compare", _compare, "compare classifiers on your labelled texts, and save the best")
    compare.add_argument("data", type=Path, help="CSV, TSV, Excel, JSON Lines, JSON, Parquet, or a folder per class")
    compare.add_argument("--label", metavar="COL", help="the column of labels")
    compare.add_argument("--group", metavar="COL", help="keep rows that share this column's value in one fold")
    compare.add_argument("--test", metavar="DATA", type=os.path.abspath, help="test rows (default: hold out a fifth)")
    compare.add_argument(
        "--plan",
        choices=_PLANS,
        help="fast needs no download, quick and full add a word-vector grid, best spares no time (default: auto)",
    )
    compare.add_argument("--metric", help="ranks the candidates: macro_f1 (the default), accuracy or balanced_accuracy")
    compare.add_argument(
        "--single-label",
        dest="multi_label",
        action="store_const",
        const=False,
        help="labels such as a|b are single classes",
    )
    compare.add_argument("--verbose", action="store_true", help="show every stage, and DVC's own output")
    compare.add_argument("--out", metavar="DIR", type=Path, help="the study's folder (default: NAME-study)")

    predict = command("predict", _predict, "label a file of texts with a saved model")
    predict.add_argument("model", type=Path, help="a saved model's folder, such as models/imdb")
    predict.add_argument(
        "data", nargs="?", default="-", help="a table, or a .txt file of lines (default: standard input)"
    )
    predict.add_argument("--output", metavar="FILE", type=Path, help="default: standard output")
    predict.add_argument("--format", choices=("csv", "jsonl"), help="of the output (default: by its name, else csv)")
    for reader in (compare, predict):
        reader.add_argument("--text", metavar="COL", help="the column of texts")
        reader.add_argument("--encoding", help="of the file, such as windows-1251 (default: detected)")
        header = reader.add_mutually_exclusive_group()
        header.add_argument("--header-row", metavar="N", type=int, help="the row that holds the column names")
        header.add_argument("--no-header", dest="header_row", action="store_const", const=0, help="all rows are data")

    init = command("init", _init, "make a study folder, ready for `dvc repro`")
    init.add_argument("folder", metavar="DIR", type=Path)
    init.add_argument("--plan", choices=("fast", "quick", "full"), default="quick", help="default: quick")

    command("run", None, "run one candidate with Hydra overrides, or a sweep with -m")

    save = command("save", _save, "save any candidate of this study as a model")
    save.add_argument("candidate", help="a name on the leaderboard, or the folder of a job")
    save.add_argument("folder", metavar="DIR", type=Path)
    save.add_argument("--dataset", help="needed if the study has several")

    neighbours = command("neighbours", _neighbours, "list the words that a model holds nearest to a word")
    neighbours.add_argument("model", type=Path)
    neighbours.add_argument("word")
    neighbours.add_argument("--count", type=int, default=10)

    for loader in (predict, neighbours):
        trust = "a class or package of your own that the model may import"
        loader.add_argument("--allow", metavar="CLASS", action="append", default=[], help=trust)

    ui = command("ui", _ui, "open a study's runs in MLflow, on loopback")
    ui.add_argument("study", nargs="?", type=Path, default=Path(), help="default: this folder")
    ui.add_argument("--port", type=int, default=5000)

    cache = command("cache", _cache, "show this study's cache and your own, or prune them")
    cache.add_argument("action", nargs="?", choices=("list", "prune"), default="list")
    cache.add_argument("--user", action="store_true", help="also prune converted vectors and encoded texts")
    cache.add_argument("--downloads", action="store_true", help="also prune downloads")

    stage = command("stage", _stage, "run one stage (dvc.yaml calls this)")
    stage.add_argument("name")
    stage.add_argument("arguments", nargs="*")
    return parser


def _compare(options: argparse.Namespace) -> None:
    from embedgrid.pipeline.dvc.compare_command import compare
    from embedgrid.pipeline.dvc.study_setup import Request

    def given(*names: str) -> dict[str, object]:
        return {name: getattr(options, name) for name in names if getattr(options, name) is not None}

    data = Path(os.path.abspath(options.data))  # noqa: PTH100  (a link must stay a link: its target may change)
    table = given("text", "label", "group", "test", "encoding", "header_row", "multi_label")
    compare(Request(data, table, options.plan, given("metric")), options.out, options.verbose)


def _predict(options: argparse.Namespace) -> None:
    from embedgrid.inference.label_file import label_file
    from embedgrid.inference.saving import load_model

    model, source = load_model(options.model, options.allow), None if options.data == "-" else Path(options.data)
    label_file(model, source, options.output, options.text, options.encoding, options.header_row, options.format)


def _init(options: argparse.Namespace) -> None:
    from embedgrid.pipeline.dvc.study_folder import create_study

    create_study(options.folder, options.plan)
    print(f"Made a study in {options.folder}. Run `dvc repro` there.")


def _run(arguments: list[str]) -> int:
    if {"-h", "--help"} & set(arguments):
        from embedgrid.pipeline.sweeps.run_help import run_help

        print(run_help())
        return 0
    from embedgrid.pipeline.sweeps.run_command import run

    return run(arguments)


def _save(options: argparse.Namespace) -> None:
    from embedgrid.pipeline.dvc.save_command import save_candidate

    save_candidate(options.candidate, options.dataset, options.folder)
    print(f"Saved {options.candidate} in {options.folder}.")


def _neighbours(options: argparse.Namespace) -> None:
    from embedgrid.inference.saving import load_model
    from embedgrid.runtime.settings import require_count

    require_count("--count", options.count)
    for word, cosine in load_model(options.model, options.allow).neighbours(options.word, options.count):
        print(f"{word}\t{cosine:.3f}")


def _ui(options: argparse.Namespace) -> None:
    from embedgrid.tracking.ui import serve

    serve(options.study, options.port)


def _cache(options: argparse.Namespace) -> None:
    from embedgrid.pipeline import cache_command

    if options.action == "prune":
        cache_command.prune(options.user, options.downloads)
    else:
        cache_command.show()


def _stage(options: argparse.Namespace) -> None:
    from embedgrid.pipeline.dvc.stage_command import run_stage

    run_stage(options.name, options.arguments)
