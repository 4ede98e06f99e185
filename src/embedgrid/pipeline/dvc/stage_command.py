"""`embedgrid stage NAME ...`: the commands in dvc.yaml."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from embedgrid.pipeline import layout
from embedgrid.pipeline.dvc.repair import discard_torn_files, heal_cache
from embedgrid.pipeline.dvc.workspace import is_up_to_date, read_spec, run_step, spec_of
from embedgrid.pipeline.stages.graph import STAGES, Step
from embedgrid.runtime.settings import require_choice

# DVC goes on with the dvc.yaml that it read at the start. While this file exists, that one lacks these stages.
_JUST_UPGRADED = layout.CACHE.with_name("just-upgraded")
_ADDED_IN_FORMAT_2 = ("encode", "refit")


def run_stage(name: str, arguments: list[str]) -> None:
    require_choice("the stage", name, [*_WHOLE_STUDY, *STAGES])
    with noting_earlier_outputs(Path()):
        if name in _WHOLE_STUDY:
            _WHOLE_STUDY[name]()
            return
        step = Step(name, *arguments)
        _run_added_stages(*step.inputs(spec_of(step)).values())
        run_step(step)


@contextmanager
def noting_earlier_outputs(study: Path) -> Iterator[None]:
    """If the block fails, say that what the study holds is not from this run."""
    outputs = {"model": study / layout.MODELS, "report": study / layout.REPORTS / "report.html"}
    before = {name: _last_change(path) for name, path in outputs.items() if path.exists()}
    try:
        yield
    except BaseException:
        if earlier := [name for name, time in before.items() if _last_change(outputs[name]) == time]:
            verb = "are" if len(earlier) > 1 else "is"
            print(
                f"This run did not finish. The {' and the '.join(earlier)} {verb} from an earlier run.", file=sys.stderr
            )
        raise


def _last_change(path: Path) -> int:
    return max((each.stat().st_mtime_ns for each in (*path.glob("*/model.json"), path) if each.exists()), default=0)


def _configure() -> None:
    from embedgrid.pipeline.dvc.upgrade import upgrade_study
    from embedgrid.pipeline.stages.configure import configure

    heal_cache()
    _JUST_UPGRADED.unlink(missing_ok=True)
    if upgrade_study(Path()):
        _JUST_UPGRADED.parent.mkdir(exist_ok=True)
        _JUST_UPGRADED.touch()
    configure()


def _report() -> None:
    from embedgrid.pipeline.dvc.finished_study import write_study_report

    write_study_report()


def _publish() -> None:
    from embedgrid.pipeline.dvc.publish import publish, summary

    _run_added_stages(*(Step("refit", dataset) for dataset in read_spec("report")["rows"]))
    print(summary(publish(), Path.cwd()), end="\n\n")
    heal_cache()  # Read this run's new objects now, so that the next run need not.


def _run_added_stages(*steps: Step) -> None:
    for step in steps if _JUST_UPGRADED.exists() else ():
        if step.stage in _ADDED_IN_FORMAT_2 and not is_up_to_date(step):
            run_step(step)


_WHOLE_STUDY: dict[str, Callable[[], None]] = {
    "configure": _configure,
    "report": _report,
    "publish": _publish,
    "repair": lambda: discard_torn_files(Path()),  # Not in dvc.yaml: it is for when DVC will not start.
}
