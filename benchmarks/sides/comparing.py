"""A whole comparison of a table in memory, with imports left out."""

from collections.abc import Callable

import pandas as pd

from benchmarks.sides.task import Outputs, Task

_WARM_UP_ROWS = 60


def embedgrid(task: Task, file: str) -> Outputs:
    from embedgrid import compare

    return _timed(task, file, lambda rows: compare(rows, plan="fast").leaderboard["cv_macro_f1"][0])


def scikit_learn(task: Task, file: str) -> Outputs:
    from benchmarks.six_pipelines import best_score

    return _timed(task, file, best_score)


def _timed(task: Task, file: str, best_score: Callable[[pd.DataFrame], float]) -> Outputs:
    rows = pd.read_csv(file, keep_default_na=False)
    best_score(rows[:_WARM_UP_ROWS])
    with task.timed():
        return {"score": best_score(rows)}
