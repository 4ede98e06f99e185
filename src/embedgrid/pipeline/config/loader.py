"""The one loader of conf/ and params.yaml, for DVC and for the command line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import compress
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from embedgrid.pipeline import layout
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.settings import advice, read_yaml, require_keys
from embedgrid.study.plan import Plan
from embedgrid.study.templates import CANDIDATE_GROUPS, GROUPS, TEMPLATE, is_as_shipped, shipped_config


def open_study() -> tuple[Plan, Path]:
    """Read the plan in the working directory, or else the package's, and offer it to Hydra. Also returns conf/."""
    here = layout.is_study(Path())
    plan = Plan.read(layout.PLAN if here else TEMPLATE / "plans" / "quick.yaml")
    conf = layout.CONF if here else TEMPLATE / layout.CONF
    main = read_yaml(conf / "config.yaml")
    if misplaced := [key for key in main or () if key in Plan.__dataclass_fields__]:
        raise InputError(f"{conf / 'config.yaml'} sets {misplaced[0]}, which belongs in {layout.PLAN}; move it there")
    require_keys(str(conf / "config.yaml"), main, ("defaults", "device"))
    defaults = [{"/dataset": plan.datasets[0]}, {"/tokenizer": plan.tokenizer}, "_self_"]
    ConfigStore.instance().store("plan", {"defaults": defaults, "seed": plan.seed, "cv": plan.cv})
    return plan, conf.resolve()


def compose_all(conf: Path, choices: list[dict[str, str]]) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """For each choice of groups, the resolved config and the name of the file that each group came from."""
    with short_errors(), initialize_config_dir(str(conf), version_base="1.3"):
        overrides = ([f"{group}='{name}'" for group, name in each.items()] for each in choices)
        composed = (compose("config", each, return_hydra_config=True) for each in overrides)
        return [(resolved(config), dict(config.hydra.runtime.choices)) for config in composed]


def compose_candidates(conf: Path, choices: list[dict[str, str]]) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """As `compose_all`. Hydra is slow, so after the first it is asked only where the user has changed a file."""
    # An edited file can set anything, so the first stands for the others only if it is unchanged itself.
    is_plain = is_as_shipped(conf, choices[0])
    needs_hydra = [True, *(not (is_plain and is_as_shipped(conf, each)) for each in choices[1:])]
    composed = iter(compose_all(conf, list(compress(choices, needs_hydra))))
    configs = [next(composed)]
    shared_config, shared_choices = configs[0]
    for each, is_composed in zip(choices[1:], needs_hydra[1:], strict=True):
        if is_composed:
            configs.append(next(composed))
            continue
        config, chosen = shipped_config(each)
        own_config, own_choices = (
            {group: source.get(group) for group in CANDIDATE_GROUPS} for source in (config, chosen)
        )
        configs.append((shared_config | own_config, shared_choices | own_choices))
    return configs


def resolved(config: DictConfig) -> dict[str, Any]:
    keys = [str(key) for key in config if key != "hydra"]
    plain: Any = OmegaConf.to_container(OmegaConf.masked_copy(config, keys), resolve=True)
    require_keys("the config", plain, ("seed", "cv", "device"), GROUPS)
    return dict.fromkeys(GROUPS) | dict(plain)


@contextmanager
def short_errors() -> Iterator[None]:
    """Turn Hydra's pages of explanation into a line."""
    try:
        yield
    except MissingConfigException as error:
        if not error.options:
            raise InputError(str(error).splitlines()[0]) from None
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        raise InputError(f"there is no {group} named {name!r}; {advice(name, list(error.options))}") from None
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        if unknown := re.match(r"Could not override '(.+?)'", str(error)):
            home = "conf/" + unknown[1].split(".")[0] if "." in unknown[1] else "conf"
            where = "params.yaml" if home == "conf/cv" else f"the chosen file in {home}"
            raise InputError(f"there is no setting {unknown[1]}; use a name from {where}") from None
        raise InputError(" ".join(str(error).split())[:300]) from None
