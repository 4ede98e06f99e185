"""The first DVC stage: check the whole plan, and write each component's spec."""

from embedgrid.models.linear import Linear
from embedgrid.pipeline import layout
from embedgrid.pipeline.config import specs
from embedgrid.pipeline.config.loader import compose_all, open_study
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import sealed_folder, write_json
from embedgrid.study.components import component_class
from embedgrid.study.plan import choices_in


def configure() -> None:
    plan, conf = open_study()
    names = plan.candidates + plan.cells()
    wanted = [*map(choices_in, names), *({"dataset": name} for name in plan.datasets[1:])]
    composed = compose_all(conf, wanted)
    first = composed[0][0]
    files = {
        "code": {"code": specs.code_digest()},
        "cv": specs.cv_spec(first),
        "tokenizer": specs.tokenizer_spec(first),
        "blend": {"code": specs.code_digest(), "members": plan.blend},
        "report": {"code": specs.code_digest(reporting=True), "rows": {d: plan.names_for(d) for d in plan.datasets}},
    }
    for name, (config, choices) in zip(names, composed, strict=False):
        try:
            if config["embedding"] and name in plan.candidates:
                raise InputError(f"it needs word vectors; add its model to grid.models in {layout.PLAN} instead")
            if name in plan.blend and not issubclass(component_class("model", config["model"]), Linear):
                raise InputError(f"only linear and Naive Bayes models can blend; take it out of blend in {layout.PLAN}")
            files[f"candidate/{name}"] = specs.candidate_spec(name, config, choices)
        except InputError as error:
            raise InputError(f"candidate {name}: {error}") from None
        if config["embedding"] and f"embedding/{choices['embedding']}" not in files:
            files[f"embedding/{choices['embedding']}"] = specs.source_spec("embedding", config)
    for name, (config, _) in zip(plan.datasets, [composed[0], *composed[len(names) :]], strict=True):
        files[f"dataset/{name}"] = specs.source_spec("dataset", config) | {"name": name}
        # The blend stage depends on this folder, even in a plan that has only a grid.
        (layout.stage_folder("results", name) / "candidates").mkdir(parents=True, exist_ok=True)
    with sealed_folder(layout.SPECS) as folder:
        for name, spec in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            write_json(folder / f"{name}.json", spec)
