"""What a hub data set's README.md says of its files and classes."""

from pathlib import Path
from typing import Any, NamedTuple

from huggingface_hub import DatasetCard

from embedgrid.runtime.errors import InputError


class CardSubset(NamedTuple):
    """Either is empty where the card does not say."""

    files: dict[str, list[str]]  # The patterns of each split's files.
    class_names: dict[str, list[str]]  # By column.


def read_card(path: Path, subset: str | None, splits: list[str]) -> CardSubset:
    """Only the files of the chosen subset and splits are worth downloading: the rest can be far larger."""
    card = DatasetCard.load(path, ignore_metadata_errors=True).data.to_dict() if path.is_file() else {}
    if not card.get("configs"):
        return CardSubset({}, {})
    config = _chosen(card["configs"], subset)
    listed = _as_list(config.get("data_files"))
    if not all(isinstance(entry, dict) for entry in listed) or "data_dir" in config:
        return CardSubset({}, {})
    files = {entry["split"]: _as_list(entry["path"]) for entry in listed}
    # If a split is missing, all are loaded, so that the error can list them.
    if files.keys() >= set(splits):
        files = {split: files[split] for split in splits}
    return CardSubset(files, _class_names(card, config["config_name"]))


def _chosen(configs: list[dict[str, Any]], subset: str | None) -> dict[str, Any]:
    if subset is None:
        chosen = [config for config in configs if config.get("default") or config["config_name"] == "default"]
        chosen = chosen or configs
    else:
        chosen = [config for config in configs if config["config_name"] == subset]
    if len(chosen) != 1:
        names = ", ".join(str(config["config_name"]) for config in configs[:30])
        raise InputError(f"Cannot tell which part of the data set to read: set dataset.subset to one of {names}.")
    return chosen[0]


def _class_names(card: dict[str, Any], subset: str) -> dict[str, list[str]]:
    """datasets ignores the card's features once it is told which files to load."""
    infos = [info for info in _as_list(card.get("dataset_info") or []) if info.get("config_name", subset) == subset]
    found = {}
    for feature in infos[0].get("features", []) if infos else []:
        kind = feature.get("dtype") or feature.get("sequence") or feature.get("list")
        if isinstance(kind, dict) and (names := kind.get("class_label", {}).get("names")):
            in_order = [names[number] for number in sorted(names, key=int)] if isinstance(names, dict) else names
            found[feature["name"]] = list(map(str, in_order))
    return found


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
