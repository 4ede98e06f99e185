"""The commands that work on a study folder."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from embedgrid.commands.options import add_command


def add_commands(commands: Any) -> None:
    init = add_command(commands, "init", _init, "make a study folder, ready for `dvc repro`")
    init.add_argument("folder", metavar="DIR", type=Path)
    init.add_argument("--plan", choices=("fast", "quick", "full"), default="quick", help="default: quick")

    add_command(commands, "run", None, "run one candidate with Hydra overrides, or a sweep with -m")

    save = add_command(commands, "save", _save, "save any candidate of this study as a model")
    save.add_argument("candidate", help="a name on the leaderboard, or the folder of a job")
    save.add_argument("folder", metavar="DIR", type=Path)
    save.add_argument("--dataset", help="needed if the study has several")

    ui = add_command(commands, "ui", _ui, "open a study's runs in MLflow, on loopback")
    ui.add_argument("study", nargs="?", type=Path, default=Path(), help="default: this folder")
    ui.add_argument("--port", type=int, default=5000)

    cache = add_command(commands, "cache", _cache, "show this study's cache and your own, or prune them")
    cache.add_argument("action", nargs="?", choices=("list", "prune"), default="list")
    cache.add_argument("--user", action="store_true", help="also prune converted vectors and encoded texts")
    cache.add_argument("--downloads", action="store_true", help="also prune downloads")

    stage = add_command(commands, "stage", _stage, "run one stage (dvc.yaml calls this)")
    stage.add_argument("name")
    stage.add_argument("arguments", nargs="*")


def run(arguments: list[str]) -> int:
    """Hydra parses these arguments itself."""
    if {"-h", "--help"} & set(arguments):
        from embedgrid.pipeline.sweeps.run_help import run_help

        print(run_help())
        return 0
    from embedgrid.pipeline.sweeps import run_command

    return run_command.run(arguments)


def _init(options: Namespace) -> None:
    from embedgrid.pipeline.dvc.study_folder import create_study

    create_study(options.folder, options.plan)
    print(f"Made a study in {options.folder}. Run `dvc repro` there.")


def _save(options: Namespace) -> None:
    from embedgrid.pipeline.dvc.save_command import save_candidate

    save_candidate(options.candidate, options.dataset, options.folder)
    print(f"Saved {options.candidate} in {options.folder}.")


def _ui(options: Namespace) -> None:
    from embedgrid.tracking.ui import serve

    serve(options.study.absolute(), options.port)


def _cache(options: Namespace) -> None:
    from embedgrid.pipeline import cache_command

    if options.action == "prune":
        cache_command.prune(options.user, options.downloads)
    else:
        cache_command.show()


def _stage(options: Namespace) -> None:
    from embedgrid.pipeline.dvc.stage_command import run_stage

    run_stage(options.name, options.arguments)
