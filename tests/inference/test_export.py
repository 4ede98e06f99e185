import os
import sys
import tomllib
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path

import pytest
from bundles import assert_same_predictions, saved
from families import FAMILIES, validate
from packaging.requirements import Requirement
from studies import run, tickets

from embedgrid import InputError, load_model
from embedgrid.inference.export import export_model
from embedgrid.inference.requirements import ALWAYS, requirement_lines
from embedgrid.models.majority import Majority
from embedgrid.runtime.folders import content_digests

RELEASED = Path(__file__).parents[1] / "saved_models" / "v1"
# Enough for the paths that large batches take.
TEXTS = [*tickets(600, seed=3)[0], "", None, "Très ＢＩＥＮ<br />好"]


@dataclass(eq=False)
class OwnModel(Majority):
    pass


def required(bundle):
    lines = tomllib.loads((bundle / "pyproject.toml").read_text())["project"]["dependencies"]
    return frozenset(Requirement(line).name.removesuffix("-cpu") for line in lines)


def link_libraries(names, site):
    """Fill `site` with links to these installed libraries and to what they require, and to nothing else."""
    for name in names:
        library = metadata.distribution(name)
        for entry in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
            if not (site / entry).exists():
                (site / entry).symlink_to(library.locate_file(entry))
        needs = map(Requirement, library.requires or [])
        link_libraries([each.name for each in needs if not each.marker or each.marker.evaluate({"extra": ""})], site)


def test_every_family_predicts_the_same_with_only_its_own_libraries(tmp_path):
    groups = {}
    for family in FAMILIES:
        model, bundle = validate(family, *tickets(60))[0], tmp_path / family
        package = export_model(saved(model, tmp_path / f"saved-{family}"), bundle)
        groups.setdefault(required(bundle), {})[bundle] = package, model
    assert {"logistic", "cbow", "blend"} <= {bundle.name for bundle in groups[frozenset(ALWAYS)]}

    for number, (libraries, bundles) in enumerate(groups.items()):
        (site := tmp_path / f"site-{number}").mkdir()
        link_libraries(libraries, site)
        cases = {package: (model, TEXTS) for package, model in bundles.values()}
        path = os.pathsep.join(map(str, [site, *bundles]))
        assert_same_predictions([sys.executable, "-S"], tmp_path, cases, PYTHONPATH=path)


def test_the_command_exports_a_released_model_that_runs_beside_embedgrid(tmp_path):
    output = run(tmp_path, sys.executable, "-m", "embedgrid", "export", RELEASED / "blend", "my tickets")
    assert "pip install './my tickets'" in output
    program = "import my_tickets_model as ours, embedgrid; print(ours.load().predict(['refund']), embedgrid.compare)"
    assert str(load_model(RELEASED / "blend").predict(["refund"])) in run(
        tmp_path / "my tickets", sys.executable, "-c", program
    )


@pytest.mark.parametrize(
    ("folder", "name", "package"),
    [
        ("email", None, "email_model"),
        ("Tickets-model", None, "tickets_model"),
        ("2027", None, "text_2027_model"),
        ("model", None, "text_model"),
        ("модель", "spam", "spam_model"),
    ],
)
def test_the_package_is_named_after_its_folder(folder, name, package, tmp_path):
    assert export_model(RELEASED / "blend", tmp_path / folder, name) == package
    assert (tmp_path / folder / package / "model" / "model.json").is_file()


def test_exporting_again_replaces_the_model_and_keeps_other_files(tmp_path):
    package = export_model(RELEASED / "xgboost", tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    export_model(RELEASED / "blend", tmp_path)
    assert content_digests(tmp_path / package / "model") == content_digests(RELEASED / "blend")
    assert required(tmp_path) == set(ALWAYS)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_another_project_is_left_alone(tmp_path):
    (tmp_path / "pyproject.toml").write_text("mine")
    with pytest.raises(InputError, match="name a new folder"):
        export_model(RELEASED / "blend", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_model_with_code_of_its_own_is_refused(tmp_path):
    model, _ = validate("majority", *tickets(60))
    own = OwnModel()
    vars(own).update(vars(model.members[0].model))
    folder = saved(replace(model, members=[replace(model.members[0], model=own)]), tmp_path / "saved")
    with pytest.raises(InputError, match="OwnModel, which a bundle cannot carry"):
        export_model(folder, tmp_path / "bundle", allow=[OwnModel])
    assert not (tmp_path / "bundle").exists()


def test_a_library_that_is_absent_here_is_still_required():
    assert requirement_lines(["not-installed", "numpy"], pinned=True) == [
        "not-installed",
        f"numpy=={metadata.version('numpy')}",
    ]
