"""Exported models, and what they predict in another process."""

import json

import numpy as np
from studies import run

from embedgrid.storage.files import pack, write_files

_PREDICT = """
import importlib, json, sys
answers = {}
for package, rows in json.load(sys.stdin).items():
    model = importlib.import_module(package).load()
    answers[package] = model.predict(rows).tolist(), model.predict_proba(rows).tolist()
print(json.dumps(answers))
"""


def saved(model, folder):
    write_files(pack(model), folder)
    return folder


def assert_same_predictions(python, folder, cases, **environment):
    """`cases` has, for each package, the model that it was exported from and some rows. One process loads them all."""
    question = json.dumps({package: rows for package, (_, rows) in cases.items()})
    output = run(folder, *python, "-c", _PREDICT, input=question, env={"PYTHONPATH": ""} | environment)
    answers = json.loads(output.splitlines()[-1])
    for package, (model, rows) in cases.items():
        labels, probabilities = answers[package]
        assert labels == model.predict(rows).tolist(), package
        np.testing.assert_allclose(probabilities, model.predict_proba(rows), rtol=0, atol=1e-7, err_msg=package)
