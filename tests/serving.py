"""MLflow's scoring server, without its process."""

import json

from embedgrid.storage.files import pack, write_files
from embedgrid.tracking.mlflow_model import write_mlflow_files
from embedgrid.tracking.store import configure_mlflow


def served(model, folder, **request):
    """What MLflow's server would answer, through its own parsing and JSON."""
    configure_mlflow()
    from mlflow.pyfunc import load_model, scoring_server

    write_files(pack(model), folder)
    write_mlflow_files(folder, model.task, model.columns)
    pyfunc = load_model(str(folder))
    response = scoring_server.invocations(
        json.dumps(request), "application/json", pyfunc, pyfunc.metadata.get_input_schema()
    )
    return json.loads(response.response)["predictions"]
