"""The table of runs that MLflow's UI should open on: best first, with the scores beside the names."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlflow import MlflowClient

_VIEW_TAG = "mlflow.sharedViewState.leaderboard"

# MLflow's UI drops a shared view's columns on reload and Back, but keeps those of the browser's own view.
# So this page stores ours as that one, once: the columns that a user then picks are left alone.
_START_PAGE = """<!doctype html>
<title>MLflow</title>
<script>
for (const [id, view] of Object.entries({{ views | tojson }})) {
  if (localStorage.getItem(`embedgrid-view-${id}`) !== view) {
    localStorage.setItem(`MLflowLocalStorage-1.1-ExperimentPage-["${id}"]-ReactComponentState`, view);
    localStorage.setItem(`embedgrid-view-${id}`, view);
  }
}
localStorage.setItem("mlflow.assistant.fab.autoOpenedOnFirstLoad_v1", "true");  // Its panel would cover the scores.
location.replace({{ target | tojson }});
</script>
"""


def view_tags(metric: str) -> dict[str, str]:
    """An experiment's tags. Without the first, the UI opens on a page about traces."""
    scores = [f"metrics.`{name}`" for name in (f"cv_{metric}", f"cv_{metric}_std", f"test_{metric}", "fit_seconds")]
    components = [f"params.`{name}`" for name in ("embedding", "weighting", "model")]
    widths = {"attributes.`Run Name`": 260} | dict.fromkeys([*scores, *components], 160)
    view = {
        "orderByKey": scores[0],
        "orderByAsc": False,
        "selectedColumns": ["attributes.`Models`", *scores, *components],
        "columnOrder": list(widths),
        "columnWidths": widths,
    }
    return {"mlflow.experimentKind": "custom_model_development", _VIEW_TAG: json.dumps(view)}


def start_page(client: MlflowClient) -> str:
    """A page that leads to the ranked runs of the data set that was logged last."""
    from jinja2 import Template

    views = {each.experiment_id: each.tags[_VIEW_TAG] for each in client.search_experiments() if _VIEW_TAG in each.tags}
    latest = client.search_runs(list(views), max_results=1, order_by=["start_time DESC"])
    page = f"/experiments/{latest[0].info.experiment_id}/runs" if latest else "/experiments"
    return Template(_START_PAGE).render(views=views, target=f"/#{page}?workflowType=machine_learning")
