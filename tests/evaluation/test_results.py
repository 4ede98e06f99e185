import numpy as np
import pytest
from result_folders import with_mistakes, write_result

from embedgrid.evaluation.result_files import RESULT_FORMAT, load_result
from embedgrid.evaluation.results import ranked
from embedgrid.runtime.errors import InputError

LABELS = np.arange(100) % 2


def test_ranking_ignores_test_scores_timings_and_input_order(tmp_path):
    good, poor = with_mistakes(LABELS, slice(10)), with_mistakes(LABELS, slice(30))
    results = [
        write_result(tmp_path, "poor", LABELS, poor, test_macro_f1=1.0),
        write_result(tmp_path, "tied b", LABELS, good, test_macro_f1=1.0, fit_seconds=0.1),
        write_result(tmp_path, "tied a", LABELS, good, test_macro_f1=0.0, fit_seconds=9.0),
    ]
    for order in (results, results[::-1]):
        assert [result.name for result in ranked(order)] == ["tied a", "tied b", "poor"]


@pytest.mark.parametrize(("metric", "first"), [("accuracy", "majority"), ("macro_f1", "model")])
def test_the_ranking_metric_decides(tmp_path, metric, first):
    labels = (np.arange(100) < 10).astype(int)
    predictions = {"majority": 0 * labels, "model": with_mistakes(labels, slice(10, 25))}
    results = [write_result(tmp_path, name, labels, each, metric=metric) for name, each in predictions.items()]
    assert ranked(results)[0].name == first


def test_a_newer_format_is_refused(tmp_path):
    with pytest.raises(InputError, match="Upgrade"):
        write_result(tmp_path, "model", LABELS, LABELS, format=RESULT_FORMAT + 1)


@pytest.mark.parametrize("name", ["result.json", "validation.npz"])
@pytest.mark.parametrize("kept_bytes", [0, 200])
def test_a_truncated_file_is_named(tmp_path, name, kept_bytes):
    folder = write_result(tmp_path, "model", LABELS, LABELS).folder
    (folder / name).write_bytes((folder / name).read_bytes()[:kept_bytes])
    with pytest.raises(InputError, match=name):
        _ = load_result(folder).validation.labels


def test_pickled_arrays_are_not_loaded(tmp_path):
    result = write_result(tmp_path, "model", LABELS, LABELS)
    np.savez(result.folder / "validation.npz", labels=np.array([{}], dtype=object))
    with pytest.raises(InputError, match="damaged"):
        result.validation.read("labels")
